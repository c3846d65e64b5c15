import { chmodSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { checkSkills, fixSkills } from 'skillway/authoring';
import { readSkill } from 'skillway/format';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { awkwardHeaders, headerLines } from '../format/headers.js';
import { folder, skillText } from '../support/folders.js';

async function fixed(content, options) {
  const root = folder({ 'kite/SKILL.md': content });
  await fixSkills(root, options);
  return readFileSync(join(root, 'kite/SKILL.md'), 'utf8');
}

/** Fixes a skill for each header. No value may change, nothing fixable may remain, and a second run must do nothing. */
async function fixAll(headers) {
  const texts = headers.map((header) => `---\n${header}\n---\nBody.\n`);
  const root = folder(Object.fromEntries(texts.map((text, index) => [`s${index}/SKILL.md`, text])));
  const { findings } = await fixSkills(root);
  expect(findings.filter(({ fixable }) => fixable)).toEqual([]);
  expect((await fixSkills(root)).fixes).toEqual([]);
  return texts.map((text, index) => {
    const saved = readFileSync(join(root, `s${index}/SKILL.md`));
    const [before, after] = [text, saved].map((content) => readSkill(content, { folder: `s${index}` }));
    expect([after.header?.frontmatter, after.body], text).toEqual([before.header?.frontmatter, before.body]);
    return after;
  });
}

test('only the bytes at fault change', async () => {
  const text = (description, hint) =>
    `---\r\n# Ours\r\nname:   kite\r\ndescription: ${description}  # checked\r\nargument-hint: ${hint}\r\n---\r\nUse when: x\n`;
  expect(await fixed(`\ufeff\r\n${text('Use when:\r\n  windy.', '[a]')}`)).toBe(
    text('"Use when:\r\n  windy."', '"[a]"'),
  );
});

test('UTF-16 is saved as UTF-8, and a skill gets the name that it went by', async () => {
  const content = Buffer.from('\ufeff---\ndescription: Für Wind.\n---\n', 'utf16le');
  expect(await fixed(content)).toBe('---\nname: kite\ndescription: Für Wind.\n---\n');
});

test.each([
  ['no description', '---\nname: kite\n---\nFlies.\n'],
  ['a long description', skillText('kite', 'a'.repeat(2000))],
  ['a banner', `<!-- generated -->\n${skillText('kite')}`],
  ['stray words', skillText('kite', 'Flies.', { fields: 'license: MIT\n\nKeep these words.\nNote: see: this' })],
  ['prose that may be the body', '---\nname: kite\ndescription: Flies.\n\nFind wind.\nThen run.\n\n---\n'],
  ['two values', skillText('kite', 'Flies.', { fields: 'v: 1\nv: 2' })],
  ['a field that may be indented by mistake', skillText('kite', 'Flies.\n  allowed-tools: Read')],
])('what takes a decision is left alone: %s', async (_, content) => expect(await fixed(content)).toBe(content));

test('a dry run, and a rule that is off, change nothing', async () => {
  const content = `\ufeff${skillText('kite', 'a: b')}`;
  expect(await fixed(content, { dryRun: true })).toBe(content);
  expect(await fixed(content, { ignore: ['byte-order-mark'] })).toBe(`\ufeff${skillText('kite', '"a: b"')}`);
});

test('a link stays a link, and its target keeps its mode', async () => {
  const root = folder({ 'store.md': skillText('kite', 'a: b'), 'kite/SKILL.md': { symlink: '../store.md' } });
  chmodSync(join(root, 'store.md'), 0o640);
  expect((await fixSkills(root, { strict: true })).findings).toEqual([]);
  expect(lstatSync(join(root, 'kite/SKILL.md')).isSymbolicLink()).toBe(true);
  expect(statSync(join(root, 'store.md')).mode & 0o777).toBe(0o640);
});

test('after a fix, another YAML parser reads what the author meant', async () => {
  const readings = await fixAll(awkwardHeaders.map(([typed]) => typed));
  const descriptions = readings.map(
    ({ text, fences }) => parse(text.slice(fences.start, fences.end), { schema: 'failsafe' }).description,
  );
  expect(descriptions.map((text) => text.trim())).toEqual(awkwardHeaders.map(([, meant]) => meant));
});

test('a fix changes no value', async () => {
  expect(await fixAll(fc.sample(headerLines, 500))).toHaveLength(500);
});

test.each([false, true])('reports after fixing what a new check would (strict: %s)', async (strict) => {
  const body = 'See [the chart](chart.md).\n';
  const root = folder({
    'a/kite/SKILL.md': skillText('kite', undefined, { body, fields: 'colour: red' }),
    'b/kite/SKILL.md': `---\ndescription: Use when: it blows.\n---\n${body}`,
  });
  const { findings, fixes } = await fixSkills(root, { strict });
  expect([fixes.length, findings.length > 0]).toEqual([1, true]);
  expect(findings).toEqual((await checkSkills(root, { strict })).findings);
});
