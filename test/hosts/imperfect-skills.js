import { skillText } from '../support/folders.js';

/** Skills on which hosts differ, by their paths in a folder of skills. */
export const imperfectSkills = {
  'plain/SKILL.md': skillText('plain'),
  'plain/part/SKILL.md': skillText('part'),
  'group/nested/SKILL.md': skillText('nested'),
  'a/b/c/d/e/f/deep/SKILL.md': skillText('deep'),
  'crlf/SKILL.md': skillText('crlf').replaceAll('\n', '\r\n'),
  'marked/SKILL.md': `\uFEFF${skillText('marked')}`,
  'latin/SKILL.md': Buffer.from(skillText('latin', 'Runs a café.'), 'latin1'),
  'wide/SKILL.md': Buffer.from(`\uFEFF${skillText('wide')}`, 'utf16le'),
  'colon/SKILL.md': skillText('colon', 'Use when: asked'),
  'wrapped/SKILL.md': skillText('wrapped', 'Sorts mail.\n  Keywords: inbox'),
  'hash/SKILL.md': skillText('hash', 'Posts to #releases daily'),
  'long/SKILL.md': skillText('long', 'word '.repeat(400)),
  'hint/SKILL.md': skillText('hint', undefined, { fields: 'argument-hint: [file]' }),
  'hints/SKILL.md': skillText('hints', undefined, { fields: 'argument-hint: [file] [line]' }),
  'late/SKILL.md': `\n${skillText('late')}`,
  'bare/SKILL.md': '# Bare\n\nNo header.\n',
  'nameless/SKILL.md': '---\ndescription: Has no name.\n---\nBody.\n',
  'silent/SKILL.md': '---\nname: silent\n---\nBody.\n',
  'folder/SKILL.md': skillText('renamed'),
  'slash/SKILL.md': skillText('this/that'),
  'lengthy/SKILL.md': skillText('n'.repeat(65)),
  'lower/skill.md': skillText('lower'),
  'lone.skill.md': skillText('lone'),
  'manual/SKILL.md': skillText('manual', undefined, { fields: 'disable-model-invocation: true' }),
  'scoped/SKILL.md': skillText('scoped', undefined, { fields: 'paths: ["*.c"]' }),
  'policy/SKILL.md': skillText('policy'),
  'policy/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n',
};

/** More skills than any budget holds. */
export const manySkills = Object.fromEntries(
  Array.from({ length: 500 }, (_, index) => {
    const name = `generated-skill-${String(index).padStart(3, '0')}`;
    return [`${name}/SKILL.md`, skillText(name, 'Explains one of many things. '.repeat(10))];
  }),
);

export function under(folder, files) {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
}
