import { type Command, Option } from 'commander';
import { requireHost } from '../../hosts/index.ts';
import {
  type ConfigChange,
  connect,
  type Connected,
  copyListings,
  disconnect,
  parseShim,
} from '../../install/connect/index.ts';
import { namedSources, sourcesOf } from '../../install/connect/named-sources.ts';
import { offlineSources } from '../../skills/hook/listing-copy.ts';
import { besideSources, nativeFolders } from '../../skills/hook/native.ts';
import { openSkills } from '../../skills/open-skills.ts';
import { embedIfQuick, type EmbeddingsFlag, embeddingsOption, onRequest } from '../embeddings.ts';
import { warnOfCrowding } from '../crowding.ts';
import { collect } from '../options.ts';
import { colour, nearPath, oneLine, print, printJson, say } from '../output.ts';

/** If building the vectors would take longer than this, it is left to the server. */
const LONGEST_BUILD_SECONDS = 120;

interface Options extends EmbeddingsFlag {
  from?: string[];
  name?: string;
  tokenEnv?: string;
  env?: string[];
  shim?: string[];
  user?: boolean;
  local?: boolean;
  hook: boolean;
  refresh?: boolean;
  remove?: boolean;
  force?: boolean;
  verify: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[host...]', 'claude-code, codex, copilot, vscode, cursor, gemini, opencode (default: those in use)')
    .addOption(
      new Option('--from <source>', "a folder or URL; repeatable (default: the project's skills, or with --user yours)")
        .env('SKILLWAY_FROM')
        .argParser(collect),
    )
    .addOption(new Option('--name <name>', 'what hosts call the server (default: skillway)').env('SKILLWAY_NAME'))
    .addOption(new Option('--token-env <variable>', "the variable that holds the server's bearer token"))
    .option('--env <variable>', 'a variable that hosts pass on to the server; repeatable', collect)
    .option('--shim <glob=skill>', 'have Copilot load a skill for matching files; repeatable', collect)
    .option('--user', "write the user's configs, for every project")
    .option('--local', "reach a server through a local one, so that skills' scripts are on this machine")
    .option('--no-hook', 'wire no prompt hook, which names the skills that fit each prompt')
    .addOption(
      new Option('--refresh', "only update the hook's vectors and its copies of remote listings").conflicts([
        'remove',
        'dryRun',
      ]),
    )
    .addOption(new Option('--remove', 'take back what connect wrote').conflicts('shim'))
    .addOption(embeddingsOption())
    .option('--force', 'replace or remove what connect wrote, even if it has been edited')
    .option('--no-verify', 'write without a handshake')
    .option('--dry-run', 'show the changes, and make none')
    .option('--json', 'print JSON')
    .action(run);
}

async function run(hosts: string[], options: Options): Promise<void> {
  if (options.refresh) return refresh(options);
  const result = options.remove
    ? await disconnect({ ...options, hosts })
    : await connect({ ...options, hosts, shims: options.shim?.map(parseShim) });
  if (result.changes.some(({ status }) => status === 'left-alone')) process.exitCode = 1;
  const connected = 'server' in result ? (result as Connected) : undefined;
  if (connected?.handshake && !options.dryRun && connected.hosts.length > 0) {
    const wired = connected.hosts.map(({ id }) => requireHost(id));
    const native = nativeFolders(wired, options.user ? undefined : '.');
    await prepareSearch([...connected.sources, ...besideSources(native, connected.sources)], options);
  }
  if (options.json) return printJson({ ...result, dryRun: Boolean(options.dryRun) });

  for (const change of result.changes) printChange(change, options.dryRun);
  if (connected) sayOutcome(connected, options);
  else if (result.changes.length === 0) {
    say(
      `Nothing to remove: connect has written no server named "${result.name}" for this ${options.user ? 'user' : 'project'}.`,
    );
  }
  if (connected?.hosts.length) warnOfCrowding({ user: options.user, hosts: connected.hosts.map(({ id }) => id) });
  if (options.dryRun) say('This was a dry run: nothing was written.');
}

/** Fills the caches of the index and the vectors, which the hook only reads. */
async function prepareSearch(sources: string[], options: Options): Promise<void> {
  const skills = await openSkills(offlineSources(sources), onRequest(options));
  await embedIfQuick(skills, LONGEST_BUILD_SECONDS).finally(() => skills.close());
}

async function refresh(options: Options): Promise<void> {
  const { from, tokenEnv, user, json } = options;
  const sources = sourcesOf(from ? [{ from, tokenEnv }] : namedSources(user ? undefined : '.'));
  const failures = await copyListings(sources);
  await prepareSearch(sources, options);
  if (failures.length > 0) process.exitCode = 1;
  if (json) return printJson({ sources, failures });
  for (const failure of failures) say(oneLine(failure));
}

function printChange({ status, path, hosts, reason, entry }: ConfigChange, dryRun = false): void {
  const { green, dim, yellow } = colour();
  const paint = status === 'left-alone' ? yellow : status === 'unchanged' ? dim : green;
  const detail = `${nearPath(path)}${hosts ? ` (${hosts.join(', ')})` : ''}${reason ? `: ${reason}` : ''}`;
  print(`${paint(status.replace('-', ' ').padEnd(10))}  ${oneLine(detail)}`);
  if (dryRun && entry && status !== 'unchanged') print(dim(`${' '.repeat(12)}${JSON.stringify(entry)}`));
}

function sayOutcome({ server, handshake, hosts, notes }: Connected, { dryRun }: Options): void {
  const what = 'url' in server ? server.url : `skillway ${server.args.slice(1).join(' ')}`;
  say(oneLine(handshake ? `Handshake passed: ${what} offers ${handshake.tools.join(', ')}.` : `Not tried: ${what}`));
  const namesOf = (some: Connected['hosts']): string => some.map(({ id }) => requireHost(id).name).join(', ');
  const will = dryRun ? 'would' : 'will';
  for (const { id, allowed } of hosts) {
    if (allowed.length > 0)
      say(`${requireHost(id).name} ${will} be allowed to call ${allowed.join(', ')} without asking.`);
  }
  const hooked = hosts.filter(({ hook }) => hook);
  if (hooked.length > 0) say(`A prompt hook ${will} name the skills that fit each prompt, in ${namesOf(hooked)}.`);
  for (const note of notes) say(oneLine(note));
  const approvals = hosts.flatMap((host) => host.approvals.map((approval) => `  In ${namesOf([host])}, ${approval}.`));
  if (approvals.length > 0) say(`\nOnly you can do the rest:\n${approvals.join('\n')}`);
}
