import { spawn } from 'node:child_process';
import { json } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { isMapping } from '../../format/yaml.ts';
import { holdsMoreThanPointers, hosts, requireHost } from '../../hosts/index.ts';
import { connectedProject, namedSources, sourcesOf } from '../../install/connect/named-sources.ts';
import { answerPrompt, HOOK_DEADLINE_MS, type HookInput, requestOf } from '../../skills/hook/answer.ts';
import { offlineSources } from '../../skills/hook/listing-copy.ts';
import { besideSources, nativeFolders } from '../../skills/hook/native.ts';
import { openByWords } from '../../skills/open-skills.ts';
import { defaultSources, userSources } from '../../skills/sources.ts';
import { type EmbeddingsFlag, embeddingsOption } from '../embeddings.ts';
import { collect } from '../options.ts';

interface Options extends EmbeddingsFlag {
  from?: string[];
  user?: boolean;
  name?: string;
  host?: string;
  tokenEnv?: string;
}

export function define(command: Command, onSearched?: () => void): void {
  command
    .addOption(
      new Option('--from <source>', "a folder or URL; repeatable (default: the project's skills and connected sources)")
        .env('SKILLWAY_FROM')
        .argParser(collect),
    )
    .option('--user', "read none of the project's skills, only the user's own")
    .option('--name <name>', 'what the host calls the server (default: skillway)')
    .option('--host <id>', 'the host whose own skills are covered too (default: every host)')
    .option('--token-env <variable>', "the variable that holds the server's token, for the start of a session")
    .addOption(embeddingsOption('the small local model, if it is cached'))
    .action((options: Options) => run(options, onSearched));
}

async function run(options: Options, onSearched?: () => void): Promise<void> {
  // `performance.now()` counts from the start of the process.
  setTimeout(() => process.exit(0), HOOK_DEADLINE_MS - performance.now()).unref();
  const input = await readInput();
  if (input.hook_event_name === 'SessionStart') return refreshApart(options);
  if (!requestOf(input)) return;

  const project = options.user ? undefined : connectedProject(input.cwd ?? process.cwd());
  const named = options.from ? [] : [...(project ? namedSources(project) : []), ...namedSources(undefined)];
  if (!options.from && project) process.chdir(project);
  const served = options.from ?? [
    ...sourcesOf(named),
    ...(project ? defaultSources() : userSources()).filter(holdsMoreThanPointers),
  ];
  const native = nativeFolders(options.host ? [requireHost(options.host)] : hosts, project);
  // The server's sources come first and in its order, so that each id means the same skill here and in the server.
  const sources = offlineSources([...served, ...besideSources(native.filter(holdsMoreThanPointers), served)]);
  const embeddings = options.embeddings || true;
  const { skills, prepared } = await openByWords(sources, { embeddings, buildVectors: 'never' });
  try {
    const timeLeft = HOOK_DEADLINE_MS - performance.now();
    const server = options.name ?? named[0]?.name;
    const { output } = await answerPrompt(input, skills, { server, nativeFolders: native, timeLeft, prepared });
    if (output) process.stdout.write(`${output}\n`);
    onSearched?.();
  } finally {
    await skills.close();
  }
}

async function readInput(): Promise<HookInput & { cwd?: string }> {
  const input = await json(process.stdin).catch(() => undefined);
  if (!isMapping(input)) throw new Error("The input is not a host's JSON.");
  const wrong = ['prompt', 'session_id', 'cwd'].find((field) => typeof (input[field] ?? '') !== 'string');
  if (wrong) throw new Error(`"${wrong}" must be a string.`);
  return input;
}

/** Starts `connect --refresh` and does not wait for it, so that a slow or dead server does not delay the host. */
function refreshApart({ from = [], tokenEnv, user, embeddings }: Options): void {
  const args = [
    ...from.flatMap((source) => ['--from', source]),
    ...(tokenEnv ? ['--token-env', tokenEnv] : []),
    ...(user ? ['--user'] : []),
    ...(embeddings ? ['--embeddings', embeddings] : []),
  ];
  const apart = { detached: true, stdio: 'ignore', windowsHide: true } as const;
  spawn(process.execPath, [process.argv[1], 'connect', '--refresh', ...args], apart).unref();
}
