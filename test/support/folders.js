import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** The text of a SKILL.md. `fields` are more header lines, as typed. */
export function skillText(name, description = `Explains ${name}.`, { fields = '', body = '# Steps\n\nDo it.\n' } = {}) {
  return `---\nname: ${name}\ndescription: ${description}\n${fields && `${fields}\n`}---\n\n${body}`;
}

/** Writes `{ path: text | bytes | { base64 } | { symlink } }` under `root`. */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    if (content.symlink) symlinkSync(content.symlink, file);
    else writeFileSync(file, content.base64 ? Buffer.from(content.base64, 'base64') : content);
  }
}

/** A folder of `files` that is removed when the running test ends. */
export function folder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'skillway-test-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  writeFiles(root, files);
  return root;
}
