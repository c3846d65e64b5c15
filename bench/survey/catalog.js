// The skills and requests of the survey.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { limits } from '../../dist/limits.js';
import { generatedRequests, generatedSkills, scratch } from '../inputs.js';

const words = generatedRequests(40_000).join('\n');
const chinese = '整理会议记录并列出待办事项，然后把结果翻译成英文发送给项目经理。';

export const queries = { short: words.slice(0, 80), '60 KB': words.slice(0, 60_000), Chinese: chinese.repeat(20) };

/** The most skills for work that writes a whole catalog to the disk. */
export const MOST_COPIED = 20_000;
export const DEEP = 'a/b/c/d/e/f/g/h/i/deep';

export const skillText = (name, description, body) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;

/** A main file of one byte under the limit. Its text is ASCII. */
export function hugeText(description = 'Has a 4 MiB main file.') {
  const room = limits.mainFileBytes - 1 - skillText('huge', description, '').length;
  return skillText('huge', description, ''.padEnd(room, words));
}

/** It fits `deep` and `huge`, and keeps their length. */
export const patch = { version: 1, operations: [{ type: 'replace', before: 'Has ', after: 'Had ' }] };

export function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** `own` is the source that holds the awkward skills, and the only one that may be written to. */
export function catalogOf(sizeOrFolder) {
  const given = /^\d+$/.test(sizeOrFolder) ? undefined : resolve(sizeOrFolder);
  const own = given ? scratch() : generatedSkills(Number(sizeOrFolder));
  const size = readdirSync(given ?? own).length;
  put(join(own, DEEP, 'SKILL.md'), skillText('deep', 'Has a deep place.', 'Dig.'));
  put(join(own, 'minutes/SKILL.md'), skillText('minutes', chinese, chinese.repeat(300)));
  put(join(own, 'huge/SKILL.md'), hugeText());
  put(join(own, 'wide/SKILL.md'), skillText('wide', 'Has 500 files.', 'Read them.'));
  for (let n = 0; n < 499; n++) put(join(own, `wide/references/${n}.md`), words.slice(n, n + 4000));
  return { size, own, sources: given ? [given, own] : [own] };
}
