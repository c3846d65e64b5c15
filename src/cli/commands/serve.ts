import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { type Diagnostic, explain, SkillwayError } from '../../errors.ts';
import { isModule, loadServer } from '../../framework/load-server.ts';
import { logToStderr } from '../../framework/logger.ts';
import type { BuildOptions } from '../../framework/serve.ts';
import type { CatalogOptions, ListenOptions, SkillServer } from '../../server/api.ts';
import { createServer } from '../../server/create-server.ts';
import { userSources } from '../../skills/sources.ts';
import { TOOL_SEARCH_MODES, type ToolSearchOptions } from '../../server/tool-search/settings.ts';
import { collect, positiveInteger, reportCatalog, resolveSources } from '../catalog.ts';
import { colour, count, oneLine, say } from '../output.ts';

interface Options extends ListenOptions, Omit<CatalogOptions, 'skillTools'>, ToolSearchOptions {
  http?: boolean;
  allowHost?: string[];
  tools: CatalogOptions['skillTools'];
  pin?: string[];
  prompts?: string[];
  promptTools?: boolean;
  user?: boolean;
  watch: boolean;
  cache: boolean;
}

const HTTP_ONLY = { port: '--port', host: '--host', public: '--public', allowHost: '--allow-host' };

export function define(command: Command): void {
  const options = [
    new Option('--http', 'serve Streamable HTTP at /mcp, not stdio').default(isOn('SKILLWAY_HTTP'), 'SKILLWAY_HTTP'),
    new Option('--port <number>', 'the port; 0 takes any free one').env('SKILLWAY_PORT').argParser(port).default(3000),
    new Option('--host <address>', 'the address to listen on').env('SKILLWAY_HOST').default('127.0.0.1'),
    new Option('--public', 'allow an address other than loopback').default(isOn('SKILLWAY_PUBLIC'), 'SKILLWAY_PUBLIC'),
    new Option('--allow-host <name>', 'a name that Host and Origin may carry; repeatable')
      .env('SKILLWAY_ALLOW_HOST')
      .argParser(names),
    new Option('--tools <set>', '"resources" offers only list_resources and read_resource')
      .env('SKILLWAY_TOOLS')
      .choices(['all', 'resources'])
      .default('all'),
    new Option('--supporting-files <mode>', '"resources" lists every file')
      .env('SKILLWAY_SUPPORTING_FILES')
      .choices(['template', 'resources'])
      .default('template'),
    new Option('--pin <skill>', 'a skill that models are always told of; repeatable')
      .env('SKILLWAY_PIN')
      .argParser(names),
    new Option('--budget <tokens>', 'what the tools and instructions may cost (default: 1500)')
      .env('SKILLWAY_BUDGET')
      .argParser(positiveInteger),
    new Option('--prompts <folder>', 'serve its Markdown files as prompts; repeatable')
      .env('SKILLWAY_PROMPTS')
      .argParser(collect),
    new Option('--prompt-tools', 'offer list_prompts and get_prompt').default(
      isOn('SKILLWAY_PROMPT_TOOLS') || undefined,
      'SKILLWAY_PROMPT_TOOLS',
    ),
    new Option(
      '--tool-search <mode>',
      'list search_tools and call_tool in place of tools (env: SKILLWAY_TOOL_SEARCH)',
    ).choices(TOOL_SEARCH_MODES),
    new Option('--tool-search-max-results <number>', '(default: 5, env: SKILLWAY_TOOL_SEARCH_MAX_RESULTS)').argParser(
      positiveInteger,
    ),
    new Option('--user', "add the hosts' folders for this user"),
    new Option('--no-watch', 'do not follow changes'),
    new Option('--no-cache', 'neither read nor write the index cache'),
  ];
  for (const option of options) command.addOption(option);
  command
    .argument('[source...]', "folders, URLs or one server.ts (default: the project's skill folders)")
    .action(serve);
}

async function serve(sources: string[], options: Options, command: Command): Promise<void> {
  const stray = Object.entries(HTTP_ONLY).find(([key]) => command.getOptionValueSource(key) === 'cli');
  if (stray && !options.http) throw new SkillwayError('usage', `${stray[1]} goes with --http.`);

  const [module, another] = sources.filter(isModule);
  if (another) throw new SkillwayError('usage', `Only one server file can be served, not ${module} and ${another}.`);

  const settings: BuildOptions = {
    skillTools: options.tools,
    supportingFiles: options.supportingFiles,
    budget: options.budget,
    pin: options.pin,
    watch: options.watch,
    cache: options.cache ? undefined : false,
    allowedHosts: options.allowHost,
    onError: sayFailure,
    promptFolders: options.prompts,
    promptTools: options.promptTools,
    toolSearch: options.toolSearch,
    toolSearchMaxResults: options.toolSearchMaxResults,
    onDiagnostic: sayNotLoaded,
  };
  const others = sources.filter((source) => source !== module);
  if (module) return serveModule(module, others, settings, options, command);
  const found = resolveSources(sources, options);
  const skills = found.length === 0 && options.prompts ? undefined : found;
  await runToEnd(createServer({ ...settings, skills }), options);
}

/** Only the folders that are named are served beside a server's own skills. */
async function serveModule(
  module: string,
  sources: string[],
  settings: BuildOptions,
  options: Options,
  command: Command,
): Promise<void> {
  if (!options.http) logToStderr();
  try {
    const { buildServer } = await import('../../framework/serve.ts');
    const skills = [...sources, ...(options.user ? userSources() : [])];
    const server = await buildServer(await loadServer(module), { ...settings, skills });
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

async function runToEnd(server: SkillServer, options: Options, offer: string[] = []): Promise<void> {
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void server.close());
  try {
    await run(server, options, offer);
  } finally {
    await server.close();
  }
}

async function run(server: SkillServer, options: Options, offer: string[]): Promise<void> {
  if (options.http) sayHowToTry((await server.listen(options)).url);
  else await server.stdio();
  const skills = await server.ready.catch((error: unknown) => {
    // Stopping the server gives up on a catalog that is still opening, which is no failure.
    if (!(error instanceof Error && error.name === 'AbortError')) throw error;
  });
  if (skills) {
    // Left alone, V8 lets garbage grow to three times a large catalog's size before it collects.
    setFlagsFromString('--heap-growing-percent=40');
    // Requests that waited for the catalog go first.
    await setImmediate();
    reportCatalog(skills);
  }
  const served = [
    skills && count(skills.list().length, 'skill'),
    ...offer,
    options.prompts && `the prompts in ${options.prompts.join(', ')}`,
  ].filter(Boolean);
  const waiting =
    !options.http && process.stdin.isTTY ? ' An MCP host should start this; to try it yourself, add --http.' : '';
  if (served.length > 0) say(`Serving ${served.join(', ')}${options.http ? '' : ' over stdio'}.${waiting}`);
  await server.closed;
}

function sayNotLoaded({ path, line, message }: Diagnostic): void {
  say(`${colour(process.stderr).red('not loaded:')} ${oneLine(`${path}${line ? `:${line}` : ''}: ${message}`)}`);
}

function sayHowToTry(url: string): void {
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  say(`MCP endpoint: ${colour(process.stderr).bold(url)}

Add it to an agent:
  claude mcp add --transport http skills ${url}
  codex mcp add skills --url ${url}
Or see what an agent sees:
  curl ${url} -H 'accept: application/json, text/event-stream' \\
    -H 'content-type: application/json' -d '${JSON.stringify(call)}'
`);
}

/** Any other `SkillwayError` is a caller's mistake, such as a name that no skill has, and the caller has been told. */
function sayFailure(error: unknown): void {
  if (SkillwayError.is(error, 'not-listed')) say(`${colour(process.stderr).yellow('warning:')} ${error.message}`);
  else if (!SkillwayError.is(error)) say(`${colour(process.stderr).red('error:')} ${oneLine(explain(error))}`);
}

/** Commander would take any value of a flag's variable for a yes, "false" included. */
function isOn(variable: string): boolean {
  return /^(1|true|yes|on)$/i.test(process.env[variable] ?? '');
}

function port(value: string): number {
  if (/^\d{1,5}$/.test(value) && Number(value) <= 65_535) return Number(value);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}

function names(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((name) => name.trim())].filter(Boolean);
}
