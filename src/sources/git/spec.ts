import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';

export interface GitSpec {
  /** What git is given. It may hold a password, so it is never shown or stored. */
  url: string;
  /** A branch, tag or commit. Default: the remote's HEAD. */
  ref?: string;
  /** POSIX, in the repository; empty for all of it. */
  folder: string;
  /** The same source without credentials. It parses back to this spec, so it can stand in a lock file. */
  label: string;
}

const FORGE = /^https?:\/\/([^/]*@)?(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)\//i;
const SCP = /^([\w.-]+@[\w.-]+:|\w[\w-]*(\.[\w-]+)+:(?!\d+(\/|$))|\w[\w-]+:(?!\/\/)[^#]*\.git(\/|#|$))/;
/** Each splits an address into a repository and a folder, and perhaps a ref. */
const LAYOUTS = [
  /^(?<url>https?:\/\/[^/]+\/[^/]+\/.+?)(\/-)?\/(tree|blob)\/(?<ref>[^/]+)(\/(?<folder>.*))?$/,
  /^(?<url>(\w+:\/\/[^/]*\/|[^/]*:(?!\/\/)).*?\.git)\/(?<folder>.*)$/,
  /^(?<url>https?:\/\/([^/]*@)?(www\.)?github\.com\/[^/]+\/[^/]+)\/(?<folder>.*)$/,
];

/** Whether the text can only mean a git repository. */
export function isGitSpec(spec: string): boolean {
  if (/^(github:|git\+\w+:\/\/|(git|ssh):\/\/)/i.test(spec) || FORGE.test(spec)) return true;
  if (/^(https?|file):\/\//i.test(spec))
    return /#|\.git(\/|$)|\/_git\//.test(spec.replace(/^[^/]*\/\/[^/#]*/, '')) || isLocalRepository(spec);
  return SCP.test(spec) && !existsSync(spec);
}

function isLocalRepository(url: string): boolean {
  return url.startsWith('file:///') && ['.git', 'HEAD'].some((mark) => existsSync(join(fileURLToPath(url), mark)));
}

/** The `file:` spec of a path that makes sense only as a repository: a bare one, or one with a `#ref`. */
export function specOfPath(text: string): string | undefined {
  const [, path, fragment] = /^([^#]*)(.*)$/s.exec(text)!;
  const has = (name: string): boolean => existsSync(join(path, name));
  const isBare = has('HEAD') && has('objects');
  const isRepository = fragment ? !existsSync(text) && (isBare || has('.git')) : isBare;
  return path && isRepository ? pathToFileURL(path).href + fragment : undefined;
}

/** `URL[#ref][:folder]`, `URL.git/folder`, `github:owner/repo[/folder][#ref]`, or the address of a forge's page. */
export function parseGitSpec(spec: string): GitSpec {
  if (spec.length > limits.gitSpecLength) throw badSpec(`It is over the limit of ${limits.gitSpecLength} characters.`);
  const [, address, fragmentRef, fragmentFolder = ''] = /^([^#]*)(?:#([^:]*)(?::(.*))?)?$/s.exec(spec.trim())!;
  const isShort = /^github:/i.test(address);
  if (isShort && !/^github:\w[\w.-]*\/[\w.-]+(\/|$)/i.test(address)) throw badSpec('Write it as github:owner/repo.');
  const full = address.replace(/^git\+/i, '').replace(/^github:/i, 'https://github.com/');
  if (/^-|^\w+::|\p{Cc}/u.test(full) || (/^https?:/i.test(full) && !URL.canParse(full)))
    throw badSpec('Its address must be a URL, or user@host:path.');

  // A spec that names its folder after the "#" is taken at its word.
  const layouts = fragmentFolder ? [] : LAYOUTS;
  const parts = layouts
    .map((layout) => layout.exec(FORGE.test(full) ? full.replace(/\?.*/, '') : full)?.groups)
    .find(Boolean);
  const url = (parts?.url ?? full).replace(/(?<!\/)\/+$/, '');
  const ref = fragmentRef || (parts?.ref && unescape(parts.ref)) || undefined;
  if (ref && /^[-+^]|[\p{Cc} ~^:?*[\\]|\.\.|@\{/u.test(ref)) {
    throw badSpec(`${JSON.stringify(ref)} is not the name of a branch, tag or commit.`);
  }
  const names = (fragmentFolder || unescape(parts?.folder ?? '')).split(/[\\/]/).filter((name) => !/^\.?$/.test(name));
  if (names.includes('..')) throw badSpec('Its folder leads out of the repository.');
  const folder = names.join('/');

  const shown = isShort ? url.replace('https://github.com/', 'github:') : withoutCredentials(url);
  const label = `${shown}${ref || folder ? `#${ref ?? ''}` : ''}${folder && `:${folder}`}`;
  return { url, ref, folder, label: isGitSpec(label) || !label.includes('://') ? label : `git+${label}` };
}

/** Over HTTP a user name or a query can be a token; over SSH the user is part of the address. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/\b(https?:\/\/)(?:[^/\s]*@)?([^\s?#']*)(?:\?[^\s#']*)?/gi, '$1$2')
    .replace(/(:\/\/[^/\s:@]*):[^/\s]*@/g, '$1@');
}

function badSpec(reason: string): SkillwayError {
  return new SkillwayError('bad-source', `That is not a git source. ${reason}`);
}
