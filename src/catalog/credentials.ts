// Which files hold credentials. Letter case is ignored, as it is on macOS and Windows.
import { posix } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const CREDENTIAL_FOLDER = /^\.(ssh|gnupg|aws|azure|kube|oci|gsutil|password-store|terraform|secrets|env([._-].*)?)$/i;

const KEY_FILE = /^id_(rsa|dsa|ecdsa|ed25519)([_-][^.]*)?$|\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$/i;

const CREDENTIAL_FILE = anyOf(
  // Environment variables. `vite.env.d.ts` is code.
  /^\.(env|envrc|dev\.vars)([._-].*)?$|^\.(Renviron|secrets?)$/,
  /\.env$|(^|\.)env\.(local|dev|development|test|staging|prod|production)$/,
  // Sign-ins of command-line tools.
  /^[._]netrc$|^\.(git-credentials|pypirc|pgpass|my\.cnf|mylogin\.cnf|htpasswd|authinfo|s3cfg|boto|vault-token)$/,
  /^\.(dockercfg|terraformrc|databrickscfg|credentials\.json|claude\.json)$|^pgpass\.conf$|(^|\.)kubeconfig$/,
  /^(credentials\.tfrc|application_default_credentials|oauth_creds|client_secret([_-].*)?)\.json$|^token\.pickle$/,
  // State, vaults and histories.
  /\.(tfstate|kdbx|keytab)$|^\.(bash|zsh|psql|mysql|python|node_repl)_history$/,
);

/** Ordinary names that hold credentials in one tool's folder, as `folder/file`. */
const CREDENTIAL_FILE_IN_FOLDER = anyOf(
  /^(\.docker\/config\.json|\.streamlit\/secrets\.toml|\.claude\/settings\.local\.json|gh\/hosts\.yml)$/,
  /^(\.(codex|composer)\/auth\.json|\.(cargo|gem)\/credentials(\.toml)?|\.?huggingface\/token|gcloud\/\w+\.db)$/,
);

/** What an editor, a script or a file manager adds to the name of a copy. */
const BACKUP_ENDING = /(?<=.)(\.(bak|backup|old|orig|save|\d+)|( -)? copy( \d+)?| \(\d+\)){1,3}$/i;
const TEMPLATE = /(^|[._-])(example|sample|template|tmpl|tpl|dist)([._-]|$)/i;

/** Whether a file or folder holds credentials by its name alone. `parent` is the name of the folder that it is in. */
export function isCredentialName(name: string, kind: 'file' | 'folder', parent = ''): boolean {
  if (kind === 'folder') return CREDENTIAL_FOLDER.test(name) && !TEMPLATE.test(name);
  const plain = name.replace(BACKUP_ENDING, '');
  if (KEY_FILE.test(plain) || CREDENTIAL_FILE_IN_FOLDER.test(`${parent}/${plain}`)) return true;
  return CREDENTIAL_FILE.test(plain) && !TEMPLATE.test(name);
}

/** Whether any step of a file's POSIX path holds credentials by its name. */
export function isCredentialPath(path: string): boolean {
  return path
    .split('/')
    .some((name, at, names) => isCredentialName(name, at < names.length - 1 ? 'folder' : 'file', names[at - 1]));
}

/** A public certificate or a Keynote file can have such a name too. */
export function isNamedLikeKey(name: string): boolean {
  return KEY_FILE.test(name.replace(BACKUP_ENDING, ''));
}

/** Files that are as often plain settings, so only a filled-in password or token counts. */
const SETTINGS_FILE = anyOf(
  /^\.(npmrc|yarnrc(\.yml)?|sentryclirc|gitconfig)$|^\.?(bunfig\.toml|mcp\.json)$|\.tfvars(\.json)?$/,
  /^(pip\.(conf|ini)|rclone\.conf|gradle\.properties|nuget\.config|local\.settings\.json|auth\.json|kaggle\.json)$/,
  /(^|[._-])(credentials?|creds|secrets?|tokens?)(\.(json|ya?ml|toml|ini|cfg|conf|properties|txt))?$/,
);
const SECRET_SETTING = anyOf(
  /(?:passw(?:or)?d|_pass|secret|token|_auth|(?:api|access|secret)[_-]?key|authorization)["']?(?:[ \t]*[:=][ \t]*["']?| "|" value=")(?:Bearer )?([^\s"',]{4,200})/,
  /:\/\/[^\s/:@]{1,200}:([^\s/@]{4,200})@/,
);
/** A short word counts only where it stands apart, since a long random token can hold one by chance. */
const PLACEHOLDER =
  /^[$<{[%#(*!]|^(true|false|null|none|string)$|(?<![a-z\d])(your|x{3,}(?![a-z\d])|here$)|example|change|replace|placeholder|\.\.\./i;
/** Design systems have `tokens.json` too, so a file of such a name needs the field of an OAuth token. */
const OAUTH_FIELD = /(access|refresh|id|bot|api)[_-]?token/i;

/** A PEM, OpenSSH or PGP key that starts a line or a JSON value, or follows a certificate, up to its first line of key material. */
const PRIVATE_KEY = new RegExp(
  [
    /(?:^[ \t]*|key":\s*"|-----(?:\\n)?)-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[^]){0,400}?[A-Za-z\d+/]{60}/,
    /^Private-Lines: \d+\s+[A-Za-z\d+/]{40}|^AGE-SECRET-KEY-1[A-Z\d]{58}|^[ \t]*client-key-data: "?[A-Za-z\d+/]{60}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'm',
);
const KEY_HINT = /PRIVATE KEY|Private-Lines|AGE-SECRET|client-key-data/;

/** A key may follow a whole chain of certificates. */
const CERTIFICATES = /^[^.]*$|\.(crt|cer|cert|(ca-)?bundle|chain|ovpn|asc|txt)$/i;
const MOST_BYTES = { certificates: 1024 * 1024, other: 16 * 1024 };

/**
 * Whether a file of any name is a private key, such as `deploy_key`, or is a settings file with a password or token
 * in it, such as `.npmrc`. `read` is called only for a file that could be either.
 */
export function holdsCredentials(path: string, size: number, read: () => Uint8Array): boolean {
  const name = posix.basename(path).replace(BACKUP_ENDING, '');
  if (name.endsWith('.md') || size > MOST_BYTES[CERTIFICATES.test(name) ? 'certificates' : 'other']) return false;
  const bytes = read();
  const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes);
  if (KEY_HINT.test(text) && PRIVATE_KEY.test(text)) return true;
  if (!SETTINGS_FILE.test(name) || TEMPLATE.test(name) || text.startsWith('#!')) return false;
  if (/tokens?(\.|$)/i.test(name) && !OAUTH_FIELD.test(text)) return false;
  return [...text.matchAll(new RegExp(SECRET_SETTING, 'gi'))].some(
    ([, value, inUrl]) => !PLACEHOLDER.test(value ?? inUrl),
  );
}
