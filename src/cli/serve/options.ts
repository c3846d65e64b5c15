import { InvalidArgumentError, Option } from 'commander';
import type { BuildOptions } from '../../framework/serve.ts';
import type { AccessOptions } from '../../server/access/options.ts';
import type { CatalogOptions, ListenOptions } from '../../server/api.ts';
import { TOOL_SEARCH_MODES, type ToolSearchOptions } from '../../server/tool-search/settings.ts';
import { positiveInteger } from '../catalog.ts';
import { embeddingsOption } from '../embeddings.ts';
import { collect, listOption, placeOrSwitch, switchOption } from '../options.ts';

export interface ServeFlags
  extends ListenOptions, Omit<CatalogOptions, 'skillTools'>, ToolSearchOptions, AccessOptions {
  http?: boolean;
  allowHost?: string[];
  tools: CatalogOptions['skillTools'];
  pin?: string[];
  embeddings?: string;
  prompts?: string[];
  promptTools?: boolean;
  usage?: string | boolean;
  keepQueries?: boolean;
  log: 'text' | 'json';
  user?: boolean;
  hook?: string;
  tokenEnv?: string;
  watch: boolean;
  cache: boolean;
}

/** The server itself reads the variables for sign-in and the policy, so that they also apply to a server in code. */
export function httpOptions(): Option[] {
  return [
    new Option('--port <number>', 'the port; 0 takes any free one').env('SKILLWAY_PORT').argParser(port).default(3000),
    new Option('--host <address>', 'the address to listen on').env('SKILLWAY_HOST').default('127.0.0.1'),
    switchOption('--public', 'allow an address other than loopback without sign-in', 'SKILLWAY_PUBLIC'),
    listOption('--allow-host <name>', 'a name that Host and Origin may carry; repeatable', 'SKILLWAY_ALLOW_HOST'),
    new Option('--public-url <url>', 'where clients reach the server (env: SKILLWAY_PUBLIC_URL)'),
    new Option('--tokens-file <file>', 'lines of TOKEN NAME GROUP… (env: SKILLWAY_TOKENS_FILE, or SKILLWAY_TOKENS)'),
    new Option('--issuer <url>', "accept this OIDC issuer's access tokens (env: SKILLWAY_ISSUER)"),
    new Option(
      '--audience <value>',
      'what their "aud" must hold (default: the public URL with /mcp, env: SKILLWAY_AUDIENCE)',
    ),
    new Option('--groups-claim <name>', 'where they list groups (default: "groups", env: SKILLWAY_GROUPS_CLAIM)'),
    new Option('--scopes <list>', 'scopes that they must have (env: SKILLWAY_SCOPES)'),
    new Option('--policy <file>', 'which groups may see what (env: SKILLWAY_POLICY)'),
    new Option('--rate-limit <number>', 'requests a minute for each caller (env: SKILLWAY_RATE_LIMIT)'),
  ];
}

export function commonOptions(): Option[] {
  return [
    switchOption('--http', 'serve Streamable HTTP at /mcp, not stdio', 'SKILLWAY_HTTP'),
    new Option('--tools <set>', '"resources" offers only list_resources and read_resource')
      .env('SKILLWAY_TOOLS')
      .choices(['all', 'resources'])
      .default('all'),
    new Option('--supporting-files <mode>', '"resources" lists every file')
      .env('SKILLWAY_SUPPORTING_FILES')
      .choices(['template', 'resources'])
      .default('template'),
    listOption('--pin <skill>', 'a skill that models are always told of; repeatable', 'SKILLWAY_PIN'),
    embeddingsOption(),
    new Option('--budget <tokens>', 'what the tools and instructions may cost (default: 1500)')
      .env('SKILLWAY_BUDGET')
      .argParser(positiveInteger),
    new Option('--prompts <folder>', 'serve its Markdown files as prompts; repeatable')
      .env('SKILLWAY_PROMPTS')
      .argParser(collect),
    switchOption('--prompt-tools', 'offer list_prompts and get_prompt', 'SKILLWAY_PROMPT_TOOLS'),
    new Option(
      '--tool-search <mode>',
      'list search_tools and call_tool in place of tools (env: SKILLWAY_TOOL_SEARCH)',
    ).choices(TOOL_SEARCH_MODES),
    new Option(
      '--tool-search-max-results <number>',
      'how many tools a search gives (default: 5, env: SKILLWAY_TOOL_SEARCH_MAX_RESULTS)',
    ).argParser(positiveInteger),
    new Option('--usage <place>', 'a file or postgres:// URL for usage figures (default: where "stats" looks)')
      .env('SKILLWAY_USAGE')
      .argParser(placeOrSwitch),
    new Option('--no-usage', 'record no usage'),
    switchOption('--keep-queries', 'keep the text of unanswered searches', 'SKILLWAY_KEEP_QUERIES'),
    new Option('--log <format>', '"json" logs each message and request as a line of JSON')
      .env('SKILLWAY_LOG')
      .choices(['text', 'json'])
      .default('text'),
    new Option('--user', "add the hosts' folders for this user"),
    new Option('--hook <host>', "add this host's own skills, for its prompt hook").conflicts('http'),
    new Option('--token-env <variable>', "the variable that holds a remote source's bearer token"),
    new Option('--no-watch', 'do not follow changes'),
    new Option('--no-cache', 'neither read nor write the index cache'),
  ];
}

export function settingsOf(options: ServeFlags): BuildOptions {
  return {
    publicUrl: options.publicUrl,
    tokensFile: options.tokensFile,
    issuer: options.issuer,
    audience: options.audience,
    groupsClaim: options.groupsClaim,
    scopes: options.scopes,
    policy: options.policy,
    rateLimit: options.rateLimit,
    skillTools: options.tools,
    supportingFiles: options.supportingFiles,
    budget: options.budget,
    pin: options.pin,
    embeddings: options.embeddings || undefined,
    watch: options.watch,
    cache: options.cache ? undefined : false,
    allowedHosts: options.allowHost,
    promptFolders: options.prompts,
    promptTools: options.promptTools,
    toolSearch: options.toolSearch,
    toolSearchMaxResults: options.toolSearchMaxResults,
    usage: options.usage ?? true,
    keepQueries: options.keepQueries,
    stateKey: process.env.SKILLWAY_STATE_KEY || undefined,
  };
}

function port(value: string): number {
  if (/^\d{1,5}$/.test(value) && Number(value) <= 65_535) return Number(value);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}
