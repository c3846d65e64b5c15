// What is never listed, read or installed. Letter case is ignored, as it is on macOS and Windows.
import type { Diagnostic } from '../errors.ts';

const TOOL_FOLDER =
  /^(\.(git|hg|svn|bzr|jj|venv|tox|nox|cache|(pytest|mypy|ruff)_cache|ipynb_checkpoints|ssh|gnupg|aws)|node_modules|__pycache__|__MACOSX|lost\+found)$/i;
const LITTER = /^(\.DS_Store|(eh)?thumbs\.db|desktop\.ini)$|^\.[_#]|^#.+#$|(\.py[co]|\.sw[op]|~|:Zone\.Identifier)$/i;
const SETTINGS = /^(\.env(\.(?!example$).*)?|\.envrc|[._]netrc|\.git-credentials|\.pypirc|\.pgpass)$/i;
const PRIVATE_KEY = /^id_(rsa|dsa|ecdsa|ed25519)([_-][^.]*)?$|\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$/i;
/** A PEM, OpenSSH or PGP key, or a cloud service account's. Examples have no line of key material. */
const KEY_OPENING = /(^\s*|"private_key":\s*")-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY( BLOCK)?-----/;
const KEY_MATERIAL = /[A-Za-z\d+/]{60}/;
const LARGEST_KEY_BYTES = 16 * 1024;

/** The file that marks a folder of any name as a Python virtual environment. */
export const VIRTUAL_ENVIRONMENT_MARK = 'pyvenv.cfg';

/** Version control, dependencies and caches. */
export function isToolFolder(name: string): boolean {
  return TOOL_FOLDER.test(name);
}

/** Whether a file or folder is excluded by its name alone. `.git` can be either. */
export function isExcludedName(name: string, kind: 'file' | 'folder'): boolean {
  return (
    isToolFolder(name) || SETTINGS.test(name) || (kind === 'file' && (LITTER.test(name) || PRIVATE_KEY.test(name)))
  );
}

/** Whether any step of a file's POSIX path is excluded by its name. */
export function isExcludedPath(path: string): boolean {
  return path
    .split('/')
    .some((name, depth, names) => isExcludedName(name, depth < names.length - 1 ? 'folder' : 'file'));
}

/** Keys go by any name, such as `deploy_key`. `read` is called only for a file that could be one. */
export function holdsPrivateKey(name: string, size: number, read: () => Uint8Array): boolean {
  if (size > LARGEST_KEY_BYTES || name.endsWith('.md')) return false;
  const text = new TextDecoder().decode(read());
  return text.includes('PRIVATE KEY') && KEY_OPENING.test(text) && KEY_MATERIAL.test(text);
}

export function keyContentWarning(path: string): Diagnostic {
  return { code: 'key-file', severity: 'warning', message: 'Left out, as it holds a private key.', path };
}

/** A public certificate or a Keynote file can look like a key, so authors are told of this name and of no other. */
export function keyFileWarning(name: string, path: string): Diagnostic | undefined {
  if (!PRIVATE_KEY.test(name)) return undefined;
  const message = 'Left out, as its name is that of a private key. If it is not one, give it another ending.';
  return { code: 'key-file', severity: 'warning', message, path };
}
