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
  /** What else a pasted address can mean: the ref may go on into the folder, or be an anchor in the README. */
  doubt?: 'slash' | 'anchor';
}

const FORGE = /^https?:\/\/([^/]*@)?(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)\//i;
const SCP = /^([\w.-]+@[\w.-]+:|\w[\w-]*(\.[\w-]+)+:(?!\d+(\/|$))|\w[\w-]+:(?!\/\/)[^#]*\.git(\/|#|$))/;
/** Pages of GitLab, Gitea and Forgejo, Bitbucket Cloud and GitHub, and that of a release. Each gives a repository, a ref and perhaps a folder. */
const PAGES = [
  /^(?<url>https?:\/\/[^/]+\/.+?)\/-\/(tree|blob|raw|blame)\/(?<ref>[^/]+)(\/(?<folder>.*))?$/,
  /^(?<url>https?:\/\/[^/]+\/[^/]+\/.+?)\/(src|raw)\/(branch|tag|commit)\/(?<ref>[^/]+)(\/(?<folder>.*))?$/,
  /^(?<url>https?:\/\/([^/]*@)?(www\.)?(bitbucket\.org|github\.com|codeberg\.org)\/[^/]+\/[^/]+)\/(src(?<!github\.com\/[^/]+\/[^/]+\/src)|raw)\/(refs\/(heads|tags)\/)?(?<ref>[^/]+)(\/(?<folder>.*))?$/,
  /^(?<url>https?:\/\/[^/]+\/[^/]+\/.+?)\/(tree|blob|blame)\/(?<ref>[^/]+)(\/(?<folder>.*))?$/,
  /^(?<url>https?:\/\/[^/]+\/[^/]+\/[^/]+)\/releases\/tag\/(?<ref>.+)$/,
];
const BITBUCKET_SERVER_PAGE =
  /^(?<site>https?:\/\/.+?)\/(?<kind>projects|users)\/(?<owner>[^/]+)\/repos\/(?<name>[^/]+)(\/(browse|raw)(\/(?<folder>.*))?|\/)?$/;
const GITHUB_RAW = /^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)\//i;
/** Each splits an address into a repository and a folder. */
const FOLDERS = [
  /^(?<url>(\w+:\/\/[^/]*\/|[^/]*:(?!\/\/)).*?\.git)\/(?<folder>.*)$/,
  /^(?<url>https?:\/\/([^/]*@)?(www\.)?github\.com\/[^/]+\/[^/]+)\/(?<folder>.*)$/,
];

/** Whether the text can only mean a git repository. */
export function isGitSpec(spec: string): boolean {
  if (/^(github:|git\+\w+:\/\/|(git|ssh):\/\/)/i.test(spec) || FORGE.test(spec) || pageOf(spec)) return true;
  if (/^(https?|file):\/\//i.test(spec))
    return /#|\.git(\/|$)|\/_git\//.test(spec.replace(/^[^/]*\/\/[^/#]*/, '')) || isLocalRepository(spec);
  return (SCP.test(spec) || FORGE.test(`https://${spec}`)) && !existsSync(spec);
}

/** Parses the address of a forge's page. Its query and its anchor are ignored. */
export function pageOf(spec: string): Pick<GitSpec, 'url' | 'ref' | 'folder'> | undefined {
  if (spec.length > limits.gitSpecLength || /#[^:]*:(?!~:)/.test(spec)) return undefined;
  const address = spec.replace(/[?#].*/s, '').replace(GITHUB_RAW, 'https://github.com/$1/raw/');
  const server = BITBUCKET_SERVER_PAGE.exec(address)?.groups;
  const {
    url,
    ref,
    folder = '',
  } = server
    ? {
        url: `${server.site}/scm/${server.kind === 'users' ? '~' : ''}${server.owner}/${server.name}.git`,
        ref: /[?&]at=([^&#]+)/.exec(spec)?.[1],
        folder: server.folder,
      }
    : (PAGES.map((page) => page.exec(address)?.groups)
        .filter((parts) => parts !== undefined)
        .sort((a, b) => a.url.length - b.url.length)[0] ?? {});
  if (!url) return undefined;
  return {
    url,
    ref: ref && unescape(ref).replace(/^refs\/(heads|tags)\//, ''),
    folder: unescape(folder).replace(/(^|\/)README\.md$/i, ''),
  };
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
  const typed = spec.trim().replace(/^git\+/i, '');
  const isShort = /^github:/i.test(typed);
  if (isShort && !/^github:\w[\w.-]*\/[\w.-]+([/#]|$)/i.test(typed)) throw badSpec('Write it as github:owner/repo.');
  const text =
    FORGE.test(`https://${typed}`) && !typed.includes('@')
      ? `https://${typed}`
      : typed.replace(/^github:/i, 'https://github.com/');
  const [, address, fragmentRef, fragmentFolder = ''] = /^([^#]*)(?:#([^:]*)(?::(.*))?)?$/s.exec(text)!;
  if (/^-|^\w+::|\p{Cc}/u.test(address) || (/^https?:/i.test(address) && !URL.canParse(address)))
    throw badSpec('Its address must be a URL, or user@host:path.');

  const page = pageOf(text);
  if (page) return { ...specOf(page, isShort), ...(page.ref && page.folder && { doubt: 'slash' }) };
  const isOnForge = FORGE.test(address);
  const plain = isOnForge ? address.replace(/\?.*/, '') : address;
  // A spec that names its folder after the "#" is taken at its word.
  const parts = fragmentFolder ? undefined : FOLDERS.map((layout) => layout.exec(plain)?.groups).find(Boolean);
  const mayBeAnchor =
    Boolean(fragmentRef) && !isShort && !fragmentFolder && !parts?.folder && /^https?:/i.test(address);
  // Only a browser adds a query, as in "?tab=readme-ov-file#usage". A heading that starts with an emoji gives "#-usage".
  const isAnchor = mayBeAnchor && (plain !== address || /^[-%]/.test(fragmentRef));
  const [url, folder] = [parts?.url ?? plain, fragmentFolder || unescape(parts?.folder ?? '')];
  const ref = (!isAnchor && fragmentRef) || undefined;
  return { ...specOf({ url, ref, folder }, isShort), ...(ref && mayBeAnchor && { doubt: 'anchor' }) };
}

/** The same repository at another ref or folder. */
export function specWith(spec: GitSpec, change: Partial<Pick<GitSpec, 'ref' | 'folder'>>): GitSpec {
  return specOf({ ...spec, ...change }, spec.label.startsWith('github:'));
}

function specOf(
  { url: address, ref, folder: path }: Pick<GitSpec, 'url' | 'ref' | 'folder'>,
  isShort: boolean,
): GitSpec {
  const url = address.replace(/(?<!\/)\/+$/, '');
  if (ref && /^[-+^]|[\p{Cc} ~^:?*[\\]|\.\.|@\{/u.test(ref)) {
    throw badSpec(`${JSON.stringify(ref)} is not the name of a branch, tag or commit.`);
  }
  const names = path.split(/[\\/]/).filter((name) => !/^\.?$/.test(name));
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
