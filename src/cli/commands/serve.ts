import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { isLibraryFolder } from '../../catalog/usual-folders.ts';
import { SkillwayError } from '../../errors.ts';
import { isModule, loadServer } from '../../framework/load-server.ts';
import { logToStderr } from '../../framework/logger.ts';
import type { BuildOptions } from '../../framework/serve.ts';
import { requireHost } from '../../hosts/index.ts';
import { connectedProject } from '../../install/connect/named-sources.ts';
import type { Listening, SkillServer } from '../../server/api.ts';
import { createServer } from '../../server/create-server.ts';
import { besideSources, nativeFolders } from '../../skills/hook/native.ts';
import { usualSources } from '../../skills/sources.ts';
import { folderSource } from '../../sources/folder/index.ts';
import { useTokenFor } from '../../sources/token-source.ts';
import { resolveSources } from '../resolve-sources.ts';
import { count } from '../output.ts';
import { followCatalog } from '../serve/follow.ts';
import { jsonMessages, type Messages, textMessages } from '../serve/messages.ts';
import { commonOptions, httpOptions, type ServeFlags, settingsOf } from '../serve/options.ts';

type Run = ServeFlags & { messages: Messages };

export function define(command: Command): void {
  for (const option of commonOptions()) command.addOption(option);
  for (const option of httpOptions()) command.addOption(option.helpGroup('With --http:'));
  command
    .argument('[source...]', "folders, URLs or one server.ts (default: the project's skill folders)")
    .action(serve);
}

async function serve(sources: string[], given: ServeFlags, command: Command): Promise<void> {
  const stray = httpOptions().find((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  if (stray && !given.http) throw new SkillwayError('usage', `${stray.long} goes with --http.`);

  const [module, another] = sources.filter(isModule);
  if (another) throw new SkillwayError('usage', `Only one server file can be served, not ${module} and ${another}.`);

  useTokenFor(sources, given.tokenEnv);
  const others = sources.filter((source) => source !== module);
  const messages = given.log === 'json' ? jsonMessages() : textMessages();
  const options = { ...given, messages };
  const settings = {
    ...settingsOf(given),
    log: messages.log,
    onError: messages.failure,
    onDiagnostic: messages.notLoaded,
    onNotice: messages.embeddings,
    onEmbedProgress: messages.embedProgress,
  };
  if (module) return serveModule(module, others, settings, options, command);
  const isPromptsOnly = options.prompts && resolveSources(sources, options).length === 0;
  const named = sources.map((source) =>
    !given.http && isEmptiedLibrary(source) ? folderSource(source, { optional: true }) : source,
  );
  const skills = isPromptsOnly
    ? undefined
    : [...named, ...usualSources({ project: sources.length === 0, user: options.user })];
  const native = given.hook ? nativeFolders([requireHost(given.hook)], connectedProject(process.cwd())) : undefined;
  skills?.push(...besideSources(native ?? [], sources).map((folder) => folderSource(folder, { optional: true })));
  const embeddings = settings.embeddings ?? true;
  await runToEnd(createServer({ ...settings, skills, embeddings, nativeFolders: native }), options);
}

/** The library's folder goes with its last skill, while the entry that `connect` wrote for a host still names it. */
function isEmptiedLibrary(source: string): boolean {
  return isAbsolute(source) && isLibraryFolder(source) && !existsSync(source) && existsSync(join(source, '..'));
}

/** Only the folders that are named are served beside a server's own skills. */
async function serveModule(
  module: string,
  sources: string[],
  settings: BuildOptions,
  options: Run,
  command: Command,
): Promise<void> {
  if (!options.http) logToStderr();
  try {
    const { buildServer, metadataOf } = await import('../../framework/serve.ts');
    const skills = [...sources, ...usualSources({ project: false, user: options.user })];
    const Server = await loadServer(module);
    const embeddings = settings.embeddings ?? metadataOf(Server).embeddings ?? true;
    const server = await buildServer(Server, { ...settings, skills, embeddings });
    const declared = Object.entries(server.scope.metadata.http ?? {});
    const unset = declared.filter(([key]) => command.getOptionValueSource(key) === 'default');
    const { tools, prompts } = server.scope;
    const offer = [count(tools.getTools().length, 'tool'), count(prompts.getPrompts().length, 'prompt')];
    await runToEnd(server, { ...options, ...Object.fromEntries(unset) }, offer);
  } finally {
    // A timer or a socket that the module left open must not keep a stopped server's process alive.
    setTimeout(() => process.exit(), 500).unref();
  }
}

async function runToEnd(server: SkillServer, options: Run, offer: string[] = []): Promise<void> {
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void server.close());
  try {
    await run(server, options, offer);
  } finally {
    await server.close();
  }
}

async function listen(server: SkillServer, options: Run): Promise<Listening> {
  const reload = (): void => {
    server.reload();
    options.messages.serving('SIGHUP: the token file and the policy have been read again.');
  };
  process.on('SIGHUP', reload);
  const address = await server.listen(options);
  // A server that is being tried out should still end with its terminal.
  if (!address.signIn && process.stderr.isTTY) process.off('SIGHUP', reload);
  return address;
}

async function run(server: SkillServer, options: Run, offer: string[]): Promise<void> {
  const { messages } = options;
  if (options.http) messages.listening(await listen(server, options));
  else await server.stdio();
  const skills = await server.opened.catch(unlessStopped);
  if (skills) {
    // Left alone, V8 lets garbage grow to three times a large catalog's size before it collects.
    setFlagsFromString('--heap-growing-percent=40');
    // Let the requests that were waiting for the catalog run first.
    await setImmediate();
    messages.catalog(skills);
    void server.closed.then(followCatalog(skills, messages));
  }
  const served = [
    skills && count(skills.list().length, 'skill'),
    ...offer,
    options.prompts && `the prompts in ${options.prompts.join(', ')}`,
  ].filter(Boolean);
  const waiting =
    !options.http && process.stdin.isTTY ? ' An MCP host should start this; to try it yourself, add --http.' : '';
  if (served.length > 0)
    messages.serving(`Serving ${served.join(', ')}${options.http ? '' : ' over stdio'}.${waiting}`);
  await server.ready.catch(unlessStopped);
  await server.closed;
}

/** Stopping the server aborts a catalog or a model that is still opening. That is not a failure. */
function unlessStopped(error: unknown): undefined {
  if (!(error instanceof Error && error.name === 'AbortError')) throw error;
}
