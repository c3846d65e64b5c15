// What the commands share about naming sources, opening them and reporting on them.
import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Diagnostic, explain, SkillwayError } from '../errors.ts';
import { namedSources, sourcesOf } from '../install/connect/named-sources.ts';
import { formatCount } from '../limits.ts';
import { isRemoteSource } from '../skills/hook/listing-copy.ts';
import { openSkills, type OpenOptions, type Skills } from '../skills/index.ts';
import { collect } from './options.ts';
import { colour, count, nearPath, oneLine, say, showStatus } from './output.ts';
import { resolveSources, type SourceOptions } from './resolve-sources.ts';

const ERRORS_SHOWN = 3;

export function positiveInteger(value: string): number {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Give a whole number from 1.');
}

export function withSources(command: Command): Command {
  return command
    .addOption(
      new Option('--from <source>', "a folder or URL; repeatable (default: the project's skill folders)")
        .env('SKILLWAY_FROM')
        .argParser(collect),
    )
    .option('--user', "add the hosts' folders for this user")
    .option('--no-cache', 'neither read nor write the index cache');
}

/** Opens the catalog that the options name, runs `work`, and closes it. */
export async function useCatalog<Result>(
  options: SourceOptions,
  work: (skills: Skills) => Result | Promise<Result>,
  openOptions?: OpenOptions,
): Promise<Result> {
  const cache = options.cache === false ? false : undefined;
  const open = (connected: string[]): Promise<Skills> =>
    withProgress((onProgress) => {
      const sources = new Set([...resolveSources(options.from, options), ...connected]);
      return openSkills([...sources], { ...openOptions, cache, onProgress });
    });
  const connected = options.from || options.ownOnly ? [] : connectedSources();
  const skills = await open(connected).catch(async (error: unknown) => {
    if (!SkillwayError.is(error) || !connected.some(isRemoteSource)) throw error;
    const local = await open(connected.filter((source) => !isRemoteSource(source)));
    say(oneLine(`warning: The remote sources that "connect" named are left out. ${explain(error)}`));
    return local;
  });
  try {
    reportCatalog(skills);
    if (!options.from && skills.list().length === 0) {
      const ofUser = options.user ? '' : ' For those in your home folder, add --user.';
      say(`For skills in another folder, add --from FOLDER.${ofUser}`);
    }
    return await work(skills);
  } finally {
    await skills.close();
  }
}

/**
 * The sources that `connect --from` named on this machine, for this project or for the user. Folders that are gone are
 * left out.
 */
function connectedSources(): string[] {
  const named = sourcesOf([...namedSources('.'), ...namedSources(undefined)]);
  return named.filter((source) => isRemoteSource(source) || existsSync(source));
}

async function withProgress(open: (onProgress: OpenOptions['onProgress']) => Promise<Skills>): Promise<Skills> {
  if (!process.stderr.isTTY) return open(undefined);
  return open(({ found, read }) => {
    if (found > 1000) showStatus(`Reading skills: ${formatCount(read)} of ${formatCount(found)}`);
  }).finally(() => showStatus(''));
}

/** Sums up the diagnostics in a few lines. */
export function reportCatalog(skills: Skills): void {
  const { red, yellow } = colour(process.stderr);
  const { diagnostics } = skills;
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const warnings = diagnostics.filter(({ severity }) => severity === 'warning');
  for (const error of errors.slice(0, ERRORS_SHOWN)) say(`${red('not loaded:')} ${describe(error)}`);
  const more = errors.slice(ERRORS_SHOWN);
  if (more.length > 0) say(`${red('not loaded:')} ${formatCount(more.length)} more (${tally(more)})`);
  if (warnings.length === 1) say(`${yellow('warning:')} ${describe(warnings[0])}`);
  if (warnings.length > 1) say(`${yellow(`${count(warnings.length, 'warning')}:`)} ${tally(warnings)}`);
  if (more.length > 0 || warnings.length > 1) say('"skillway check" explains each.');
  if (errors.length === 0 && skills.list().length === 0) {
    say('No skills were found. A skill is a folder with a SKILL.md: start one with "skillway new NAME".');
  }
}

function describe({ path, line, message }: Diagnostic): string {
  return oneLine(`${nearPath(path)}${line ? `:${line}` : ''}: ${message}`);
}

function tally(diagnostics: Diagnostic[]): string {
  const counts = new Map<string, number>();
  for (const { code } of diagnostics) counts.set(code, (counts.get(code) ?? 0) + 1);
  const kinds = [...counts].sort((a, b) => b[1] - a[1]).map(([code, times]) => `${formatCount(times)} ${code}`);
  return (kinds.length > 4 ? [...kinds.slice(0, 4), '…'] : kinds).join(', ');
}
