// Measures skillway and its peers side by side.
//   npm run bench -- [suite…] [--skills DIR] [--pool DIR] [--requests FILE.jsonl]
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { generatedRequests, generatedSkills, scratch, scratchRoot } from './inputs.js';

const text = { type: 'string' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { skills: text, pool: text, requests: text },
});

let generated;
const folder = (given) => (given ? resolve(given) : (generated ??= generatedSkills(10_000)));

const context = {
  /** A flat folder of 10,000 skills, each with supporting files. */
  skills: () => folder(values.skills),
  /** The catalog to search and parse, in any layout. */
  pool: () => folder(values.pool ?? values.skills),
  /** Request texts for that catalog. */
  requests: () =>
    values.requests
      ? readFileSync(values.requests, 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).query)
      : generatedRequests(1000),
  /** Prints one row. Less is better in every unit, so the ratio is how many times better skillway is. */
  report({ work, unit, ours, peer, theirs }) {
    const figure = (value) => `${Number(value.toPrecision(3))} ${unit}`;
    const comparison = peer ? [peer, figure(theirs), `${(theirs / ours).toFixed(2)}×`] : ['', '', ''];
    console.log(`| ${[work, figure(ours), ...comparison].join(' | ')} |`);
  },
};

// Every program under test gets an empty home folder, so no run meets the user's cache or settings.
Object.assign(process.env, { HOME: scratch(), XDG_CACHE_HOME: scratch(), DO_NOT_TRACK: '1', NO_COLOR: '1' });

const suites = readdirSync(join(import.meta.dirname, 'suites')).map((file) => file.replace(/\.js$/, ''));
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log('| Work | skillway | Compared with | Its figure | Ratio |\n|---|--:|---|--:|--:|');
try {
  for (const suite of positionals.length ? positionals : suites) {
    await (await import(`./suites/${suite}.js`)).default(context);
  }
} finally {
  rmSync(scratchRoot, { recursive: true, force: true });
}
