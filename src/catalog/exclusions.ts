// What is never listed, read or installed. Letter case is ignored, as it is on macOS and Windows.
import type { Diagnostic } from '../errors.ts';
import { isCredentialName, isNamedLikeKey } from './credentials.ts';

const TOOL_FOLDER =
  /^(\.(git|hg|svn|bzr|jj|venv|tox|nox|cache|(pytest|mypy|ruff)_cache|ipynb_checkpoints)|node_modules|__pycache__|__MACOSX|lost\+found)$/i;
const LITTER = /^(\.DS_Store|(eh)?thumbs\.db|desktop\.ini)$|^\.[_#]|^#.+#$|(\.py[co]|\.sw[op]|~|:Zone\.Identifier)$/i;

/** The file that marks a folder of any name as a Python virtual environment. */
export const VIRTUAL_ENVIRONMENT_MARK = 'pyvenv.cfg';

/** Version control, dependencies and caches. */
export function isToolFolder(name: string): boolean {
  return TOOL_FOLDER.test(name);
}

/** Whether a file or folder is excluded by its name and that of its `parent` folder. `.git` can be either. */
export function isExcludedName(name: string, kind: 'file' | 'folder', parent?: string): boolean {
  return isToolFolder(name) || isCredentialName(name, kind, parent) || (kind === 'file' && LITTER.test(name));
}

/** Whether any step of a file's POSIX path is excluded by its name. */
export function isExcludedPath(path: string): boolean {
  return path
    .split('/')
    .some((name, at, names) => isExcludedName(name, at < names.length - 1 ? 'folder' : 'file', names[at - 1]));
}

export function credentialsWarning(path: string): Diagnostic {
  const message = 'Left out, as it holds a private key, a password or a token.';
  return { code: 'key-file', severity: 'warning', message, path };
}

/**
 * A public certificate or a Keynote file can look like a key, so this is the only withheld name that authors are warned
 * about.
 */
export function keyFileWarning(name: string, path: string): Diagnostic | undefined {
  if (!isNamedLikeKey(name)) return undefined;
  const message = 'Left out, as its name is that of a private key. If it is not one, give it another ending.';
  return { code: 'key-file', severity: 'warning', message, path };
}
