import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AuthInfo, Implementation, ServerNotifier, Transport } from '@modelcontextprotocol/server';
import type { Diagnostic } from '../errors.ts';
import type { OpenOptions, Skills, SourceInput } from '../skills/api.ts';
import type { AccessOptions } from './access/options.ts';
import type { Awaitable, Definitions } from './definitions.ts';
import type { ObserveOptions } from './observe/activity.ts';
import type { ToolSearchOptions } from './tool-search/settings.ts';

export interface CatalogOptions {
  /** `resources` offers only `list_resources` and `read_resource`. Default: `all`. */
  skillTools?: 'all' | 'resources';
  /** `resources` lists every file; `template` lists main files and manifests. Default: `template`. */
  supportingFiles?: 'template' | 'resources';
  /** Tokens that the skill tools and their instructions may cost. What is spare lists skills. Default: 1,500. */
  budget?: number;
}

export interface ExtraOptions extends ToolSearchOptions {
  /** Folders whose Markdown files are served as prompts, and watched as skills are. */
  promptFolders?: string | readonly string[];
  /** Offers `prompt://catalog` and a document for each prompt. Default: true. */
  promptResources?: boolean;
  /** Offers the tools `list_prompts` and `get_prompt`. Default: false. */
  promptTools?: boolean;
  /** Called for each prompt file that cannot be served. Default: a process warning. */
  onDiagnostic?: (diagnostic: Diagnostic) => void;
}

export interface ServerOptions
  extends
    Definitions,
    CatalogOptions,
    ExtraOptions,
    AccessOptions,
    ObserveOptions,
    Pick<OpenOptions, 'watch' | 'cache' | 'pin' | 'embeddings' | 'onNotice' | 'onEmbedProgress'> {
  /** Default: skillway's own name and version. */
  info?: Implementation;
  /** For the model. They follow the instructions about skills. */
  instructions?: string;
  /** An open catalog, which you must close yourself. Or sources, which the server opens, watches and closes. */
  skills?: Skills | SourceInput | readonly SourceInput[];
  /** Where the host that starts this server finds the skills that it loads itself, for the answers to its prompt hook. */
  nativeFolders?: readonly string[];
  /** Names, beside loopback's, that the `Host` and `Origin` of an HTTP request may carry. */
  allowedHosts?: readonly string[];
  /** Signs `requestState`: 32 bytes or more, the same for every replica. Default: a random one. */
  stateKey?: string | Uint8Array;
  /** Called with the full error for failures that callers are told less about. Default: none. */
  onError?: (error: unknown) => void;
  /** Runs once, after the last connection has closed. */
  onClose?: () => Awaitable<void>;
}

export interface ListenOptions {
  /** 0 takes any free port. Default: 3000. */
  port?: number;
  /** Default: 127.0.0.1. */
  host?: string;
  /** Allows an address other than loopback without sign-in, so that anyone who can reach it may use the server. */
  public?: boolean;
}

export interface FetchOptions {
  /** The caller counts as signed in. */
  authInfo?: AuthInfo;
  /** The path under which the application serves these routes, such as `/skills`. */
  basePath?: string;
}

export interface Listening {
  /** The MCP endpoint. */
  url: string;
  port: number;
  /** The console's page, for a server that has skills. */
  consoleUrl?: string;
  /** Whether callers need a token. */
  signIn: boolean;
}

export interface SkillServer {
  /** The catalog, once it is open. Requests that need it wait; the handshake and `tools/list` do not. */
  readonly opened: Promise<Skills | undefined>;
  /**
   * Like `opened`, but waits until the cached vectors are in use. Rejects if an embedding model that was named does not
   * work.
   */
  readonly ready: Promise<Skills | undefined>;
  /** Resolves when the server has closed. */
  readonly closed: Promise<void>;
  /** Tells every listening client of a change. */
  readonly notify: ServerNotifier;
  /** Replaces the kinds of definition that are given, and tells clients. */
  update(definitions: Definitions): void;
  /** Reads the token file and the policy again now. They are also read whenever they change. */
  reload(): void;
  /** Serves Streamable HTTP. */
  listen(options?: ListenOptions): Promise<Listening>;
  /** Serves this process's stdin and stdout, and closes the server when stdin ends. */
  stdio(): Promise<void>;
  /** Serves one client on any transport, in the protocol generation that it opens with. */
  connect(transport: Transport): Promise<void>;
  /** The routes of `listen`, for a web framework of your own. */
  readonly fetch: (request: Request, options?: FetchOptions) => Promise<Response>;
  /** The same routes for Express or `node:http`: `app.use('/skills', server.middleware)`. */
  readonly middleware: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  close(): Promise<void>;
}
