// Who is publishing. Each publisher owns a part of the catalog, and changes no other.
import { realpathSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { SkillwayError } from '../errors.ts';
import { runGit } from '../sources/git/run-git.ts';

const GIT_TIMEOUT_MS = 10_000;
const LONGEST_NAME = 200;
/** Both `scheme://user@host:port/path` and `user@host:path`. */
const REMOTE = /^(?:\w[\w+]*:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?|(?:[^/]*@)?([^/:]{2,}):(?!\/\/))\/*([^?#]*)/;

/** The name that was given; else the git remote and the folder's path in it; else the folder's name. */
export async function publisherOf(folder: string, given?: string): Promise<string> {
  if (given !== undefined) return checkedName(given);
  const path = realpathSync.native(folder);
  const isFile = statSync(path).isFile();
  const git = async (...args: string[]): Promise<string> =>
    (await runGit(['-C', isFile ? dirname(path) : path, ...args], { timeout: GIT_TIMEOUT_MS })).trim();
  const prefix = await git('rev-parse', '--show-prefix').catch((error: unknown) => {
    if (SkillwayError.is(error, 'git-failed') || SkillwayError.is(error, 'git-missing')) return undefined;
    throw error;
  });
  if (prefix === undefined) return basename(path) || path;
  const inside = `${prefix}${isFile ? basename(path) : ''}`.replace(/\/$/, '').normalize();
  const names = (await git('remote')).split('\n');
  // With no remote, the path still tells `eng/skills` from `legal/skills`.
  if (!names[0]) return inside || basename(path);
  const url = await git('config', '--get', `remote.${names.includes('origin') ? 'origin' : names[0]}.url`);
  return [repositoryOf(url), inside].filter(Boolean).join('#');
}

export function checkedName(given: string): string {
  const name = given.trim().normalize();
  // Not quoted back, since a URL in its place may hold a password.
  if (name && name.length <= LONGEST_NAME && !/\p{Cc}|:\/\//u.test(name)) return name;
  throw new SkillwayError('usage', `A publisher's name is one line of 1 to ${LONGEST_NAME} characters, and not a URL.`);
}

/** The same over SSH and HTTPS, and without credentials: `github.com/acme/tools`. */
function repositoryOf(url: string): string {
  const [isHosted, urlHost, scpHost, path] = REMOTE.exec(url) ?? [];
  const place = isHosted ? `${urlHost ?? scpHost}/${path}`.toLowerCase() : url.replace(/^file:\/\//, '');
  return place.replace(/(\/?\.git)?\/*$/, '');
}
