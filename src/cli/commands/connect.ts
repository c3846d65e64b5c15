import { type Command, Option } from 'commander';
import { type Change, connect, type Connected, disconnect, parseShim } from '../../install/connect/index.ts';
import { collect } from '../options.ts';
import { colour, nearPath, oneLine, print, printJson, say } from '../output.ts';

interface Options {
  from?: string[];
  name?: string;
  tokenEnv?: string;
  env?: string[];
  shim?: string[];
  user?: boolean;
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
    .addOption(new Option('--remove', 'take back what connect wrote').conflicts('shim'))
    .option('--force', 'replace or remove what connect wrote, even if it has been edited')
    .option('--no-verify', 'write without a handshake')
    .option('--dry-run', 'show the changes, and make none')
    .option('--json', 'print JSON')
    .action(run);
}

async function run(hosts: string[], options: Options): Promise<void> {
  const result = options.remove
    ? await disconnect({ ...options, hosts })
    : await connect({ ...options, hosts, shims: options.shim?.map(parseShim) });
  if (result.changes.some(({ status }) => status === 'left-alone')) process.exitCode = 1;
  if (options.json) return printJson({ ...result, dryRun: Boolean(options.dryRun) });

  for (const change of result.changes) printChange(change, options.dryRun);
  if ('server' in result) sayOutcome(result as Connected);
  else if (result.changes.length === 0) {
    say(
      `Nothing to remove: connect has written no server named "${result.name}" for this ${options.user ? 'user' : 'project'}.`,
    );
  }
  if (options.dryRun) say('This was a dry run: nothing was written.');
}

function printChange({ status, path, hosts, reason, entry }: Change, dryRun = false): void {
  const { green, dim, yellow } = colour();
  const paint = status === 'left-alone' ? yellow : status === 'unchanged' ? dim : green;
  const detail = `${nearPath(path)}${hosts ? ` (${hosts.join(', ')})` : ''}${reason ? `: ${reason}` : ''}`;
  print(`${paint(status.replace('-', ' ').padEnd(10))}  ${oneLine(detail)}`);
  if (dryRun && entry && status !== 'unchanged') print(dim(`${' '.repeat(12)}${JSON.stringify(entry)}`));
}

function sayOutcome({ server, handshake, notes }: Connected): void {
  const what = 'url' in server ? server.url : `skillway ${server.args.slice(1).join(' ')}`;
  say(oneLine(handshake ? `Handshake passed: ${what} offers ${handshake.tools.join(', ')}.` : `Not tried: ${what}`));
  for (const note of notes) say(oneLine(note));
}
