// What the git repository around a local skill says about its files.
import { readFileSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { expandHome } from '../../hosts/index.ts';
import { upwardsFrom } from '../../paths.ts';
import { askGit } from '../git/run-git.ts';
import { stampOf, statOf } from './stamp.ts';

/** Returns a path's stats, and records that the answer being computed depends on that path. */
export type Look = (path: string) => Stats | undefined;

export interface Repository {
  /** The top of the working tree. */
  top: string;
  /** A linked worktree has an index of its own, and shares the rest. */
  gitFolder: string;
  sharedFolder: string;
}

/** The nearest one at or above a real folder. */
export function repositoryOf(folder: string, look: Look): Repository | undefined {
  for (const top of upwardsFrom(folder)) {
    const mark = join(top, '.git');
    const stats = statOf(mark);
    // The folder's own stamp changes with nearly every git command.
    if (stats?.isDirectory()) return { top, gitFolder: mark, sharedFolder: mark };
    look(mark);
    const link = stats && /^gitdir: (.+)/.exec(shortText(mark))?.[1];
    if (!link) continue;
    const gitFolder = resolve(top, link);
    return { top, gitFolder, sharedFolder: resolve(gitFolder, shortText(join(gitFolder, 'commondir'))) };
  }
  return undefined;
}

function shortText(file: string): string {
  const stats = statOf(file);
  return stats?.isFile() && stats.size < 8192 ? readFileSync(file, 'utf8').trim() : '';
}

interface IgnoreSettings {
  /** The rule files outside the working tree, the weakest first. */
  ruleFiles: string[];
  ignoreCase: boolean;
}

const knownSettings = new LRUCache<string, IgnoreSettings & { origins: string[]; stamps: string }>({ max: 1000 });

/** Git is asked again only when one of its config files has changed. Without git, its defaults hold. */
export function ignoreSettingsOf({ top, sharedFolder }: Repository, look: Look): IgnoreSettings {
  const userFolder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
  const userConfig = process.env.GIT_CONFIG_GLOBAL ?? join(homedir(), '.gitconfig');
  const usual = [userConfig, join(userFolder, 'config'), join(sharedFolder, 'config')];
  const stampsOf = (files: string[]): string => files.map((file) => stampOf(look(file))).join('');
  const key = [top, ...usual].join('\0');
  const known = knownSettings.get(key);
  if (known && known.stamps === stampsOf(known.origins)) return known;

  const origins = new Set(usual);
  const values = new Map<string, string | undefined>();
  const listing = askGit(top, ['config', '--list', '--show-origin', '-z']) ?? '';
  for (const [, origin, name, value] of listing.matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)) {
    if (origin.startsWith('file:')) origins.add(resolve(top, origin.slice('file:'.length)));
    values.set(name, value ?? 'true');
  }
  const userRules = resolve(top, expandHome(values.get('core.excludesfile') ?? join(userFolder, 'ignore')));
  const settings = {
    ruleFiles: [userRules, join(sharedFolder, 'info', 'exclude')],
    ignoreCase: /^(true|yes|on|1)$/i.test(values.get('core.ignorecase') ?? ''),
  };
  knownSettings.set(key, { ...settings, origins: [...origins], stamps: stampsOf([...origins]) });
  return settings;
}

const knownTracked = new LRUCache<string, { stamp: string; paths: string[] }>({ max: 32 });

/**
 * The tracked files in `folder`, by their path in it. Git lists the wider `scope` once for all its skills. Both are
 * POSIX paths from the top that are empty or end in a slash. Without git, no file is known to be tracked.
 */
export function trackedIn({ top, gitFolder }: Repository, scope: string, folder: string, look: Look): string[] {
  const stamp = stampOf(look(join(gitFolder, 'index')));
  const key = join(top, scope);
  let known = knownTracked.get(key);
  if (known?.stamp !== stamp) {
    const paths = (askGit(key, ['ls-files', '-z', '--full-name']) ?? '').normalize().split('\0').sort();
    knownTracked.set(key, (known = { stamp, paths }));
  }
  const { paths } = known;
  const start = folder.normalize();
  let [low, high] = [0, paths.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (paths[middle] < start) low = middle + 1;
    else high = middle;
  }
  while (paths[high]?.startsWith(start)) high++;
  return paths.slice(low, high).map((path) => path.slice(start.length));
}
