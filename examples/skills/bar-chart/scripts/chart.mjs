import { readFileSync, writeFileSync } from 'node:fs';

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** The delimiter is the first comma, semicolon or tab. A quoted field may hold it, line breaks and doubled quotes. */
function parseCsv(text) {
  const delimiter = /[,;\t]/.exec(text)?.[0] ?? ',';
  const field = new RegExp(`(?:"((?:[^"]|"")*)"|([^${delimiter}\r\n]*))(${delimiter}|\r\n?|\n|$)`, 'g');
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(field)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain.trim());
    if (end !== delimiter) rows.push([]);
  }
  return rows.filter((row) => row.some(Boolean));
}

const [input, labelColumn, numberColumn, output] = process.argv.slice(2);
if (!output) fail('Usage: node chart.mjs INPUT.csv LABEL_COLUMN NUMBER_COLUMN OUTPUT.svg');

const [header = [], ...rows] = parseCsv(new TextDecoder().decode(readFileSync(input)));
const [labelAt, numberAt] = [labelColumn, numberColumn].map((name) => {
  const at = header.findIndex((each) => each.toLowerCase() === name.toLowerCase());
  return at >= 0 ? at : fail(`No column is named "${name}". There are: ${header.join(', ')}.`);
});
const totals = new Map();
for (const [at, { [labelAt]: label = '', [numberAt]: number = '' }] of rows.entries()) {
  if (/^(grand )?total$/i.test(label)) console.log(`Left out row ${at + 1}, which is a total.`);
  else if (!/^\d+(\.\d+)?(e[+-]?\d+)?$/i.test(number))
    fail(`Row ${at + 1}: "${number}" is not a number of zero or more.`);
  else totals.set(label, Number(((totals.get(label) ?? 0) + Number(number)).toPrecision(15)));
}
if (totals.size === 0) fail('The file has no rows.');

const bars = [...totals].sort(([, a], [, b]) => b - a);
const escaped = (text) => text.replace(/[<&>]/g, (character) => `&#${character.charCodeAt(0)};`);
const shapes = bars.map(([label, total], at) => {
  const [width, y] = [Math.round((400 * total) / (bars[0][1] || 1)), 10 + 28 * at];
  return `<text x="190" y="${y + 15}" text-anchor="end">${escaped(label)}</text>
<rect x="200" y="${y}" width="${width}" height="20" fill="steelblue"/>
<text x="${208 + width}" y="${y + 15}">${total}</text>`;
});
const size = `width="720" height="${12 + 28 * bars.length}"`;
writeFileSync(
  output,
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="14">\n${shapes.join('\n')}\n</svg>\n`,
);
console.log(`Wrote ${output}. Largest: ${bars[0].join(', ')}. Smallest: ${bars.at(-1).join(', ')}.`);
