// The manual against the product: what the source has is documented, and what the reference names exists.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { limits } from 'skillway';
import { beforeAll, describe, expect, it } from 'vitest';
import { skillway } from '../support/command.js';
import { blocksIn, pages, repository } from './pages.js';

const source = readdirSync(join(repository, 'src'), { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => readFileSync(join(repository, 'src', path), 'utf8'))
  .join('\n');
const manual = pages.flatMap(({ path, text }) => (path.startsWith('docs/') ? text : [])).join('\n');
const reference = pages.find(({ path }) => path === 'docs/reference.md').text;

const section = (title) => reference.split(/^## /m).find((part) => part.startsWith(`${title}\n`));
const found = (text, pattern) => [...new Set(text.match(pattern))].sort((a, b) => a.localeCompare(b));
const flagsIn = (text) => found(text, /(?<![\w-])--[a-z][a-z-]*/g);

describe('commands', () => {
  /** The flags of each command, as its help lists them. */
  const flags = {};

  beforeAll(async () => {
    const help = async (...args) => (await skillway([...args, '--help'])).stdout;
    for (const name of found((await help()).split('Commands:')[1], /(?<=^ {2})(?!help)[a-z]+/gm)) {
      flags[name] = found(await help(name), /(?<=^ {2}(-\w, )?)--(?!help)[a-z-]+/gm);
    }
  });

  it('are in the reference, each with exactly its options', () => {
    const rows = section('Commands').matchAll(/^\| \[`(\w+).*(?:\n\| \|.*)*/gm);
    expect(flags.serve).toContain('--http');
    expect(Object.fromEntries(Array.from(rows, ([row, name]) => [name, flagsIn(row)]))).toEqual(flags);
  });

  it('have each option explained, on its topic page or among the shared ones', () => {
    const explained = flagsIn(manual.replace(section('Commands').split('| Shared option')[0], ''));
    expect(Object.values(flags).flatMap((own) => own.filter((flag) => !explained.includes(flag)))).toEqual([]);
  });

  it('are shown with no option that they lack', () => {
    const spans = pages.flatMap(({ tokens }) => tokens.filter(({ type }) => type === 'code_inline'));
    const shown = [...blocksIn('sh').map(({ code }) => code), ...spans.map(({ content }) => content)].flatMap(
      (code) => [...code.replaceAll('\\\n', '').matchAll(/(?:^|\| )skillway ([a-z]+)(.*)/gm)],
    );
    const wrong = shown.filter(([, name, rest]) => !flags[name] || flagsIn(rest).some((f) => !flags[name].includes(f)));
    expect(shown.length).toBeGreaterThan(50);
    expect(wrong.map(([line]) => line)).toEqual([]);
  });
});

it('lists exactly the variables of the source', () => {
  // A suffix on SKILLWAY_TOKEN is the user's own choice.
  const variable = /SKILLWAY_(?!TOKEN_(?!ORIGIN))[A-Z_]*[A-Z]/g;
  expect(found(section('Variables'), variable)).toEqual(found(source, variable));
});

it('gives every limit of the source, with its value', () => {
  const units = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };
  const rows = section('Limits').matchAll(/\| ([\d,]+) ?(\w*) \| `(\w+)` \|$/gm);
  const stated = Array.from(rows, ([, amount, unit, name]) => [name, amount.replaceAll(',', '') * (units[unit] ?? 1)]);
  expect(Object.fromEntries(stated)).toEqual(limits);
});

describe('codes', () => {
  const MAKERS =
    /(?:new SkillwayError|super|\b(?:fail|failure|fault|issue|refuse|report|warn|warning))\(|\bcode(?::| =)/;
  const places = source.match(new RegExp(`(?<=${MAKERS.source})\\s*.*`, 'g'));
  // A code of one word can be told from other strings only where it comes first.
  const codes = found(
    [...places.map((place) => /^\s*'[a-z]+'/.exec(place)?.[0]), ...found(places.join('\n'), /'\w+[-_][\w-]+'/g)].join(),
    /[\w-]+/g,
  );
  /** Other strings that stand in the same places. */
  const NOT_CODES = ['argument-hint', 'custom', 'invalid_type', 'left-alone', 'warning'];

  it('are all documented', () => {
    expect(codes).toEqual(expect.arrayContaining(['timeout', 'git-killed', 'link-taken', 'NO_SCOPE', 'long-body']));
    expect(codes.filter((code) => !NOT_CODES.includes(code) && !manual.includes(`\`${code}\``))).toEqual([]);
  });

  it('are in the source, if the reference names them', () => {
    const named = found(found(section('Codes'), /^\| `.*? \|/gm).join(), /[\w-]+/g);
    expect(named.length).toBeGreaterThan(100);
    expect(named.filter((code) => !source.includes(`'${code}'`))).toEqual([]);
  });
});
