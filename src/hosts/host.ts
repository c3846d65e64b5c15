/** How a fact is known: seen by running the host, read in its documentation, or neither. */
export type Evidence = 'ran' | 'documented' | 'unconfirmed';

export interface Fact<T> {
  value: T;
  evidence: Evidence;
}

export const ran = <const T>(value: T): Fact<T> => ({ value, evidence: 'ran' });
export const documented = <const T>(value: T): Fact<T> => ({ value, evidence: 'documented' });
export const unconfirmed = <const T>(value: T): Fact<T> => ({ value, evidence: 'unconfirmed' });

/** The faults on which hosts differ, by the codes of their diagnostics. The last two are kinds of `invalid-name`. */
export const faults = [
  'byte-order-mark',
  'not-utf8',
  'utf16',
  'unquoted-colon',
  'invalid-yaml',
  'comment-cuts-value',
  'description-too-long',
  'missing-description',
  'missing-name',
  'name-mismatch',
  'argument-hint-list',
  'main-file-case',
  'missing-frontmatter',
  'misplaced-fence',
  'unreadable-header',
  'name-too-long',
  'name-characters',
] as const;

export type HostFault = (typeof faults)[number];

/** `cuts` loads the skill but loses text, `refuses` reports an error, and `skips` says nothing. */
export type HostReaction = 'loads' | 'cuts' | 'refuses' | 'skips';

export interface Treatment {
  outcome: HostReaction;
  /** Follows the host's name in a sentence: "cuts the description at 1,024 characters". */
  phrase: string;
  /** The host loads the skill all the same if quoting values, line by line, mends its header. */
  unlessQuotable?: boolean;
  evidence: Evidence;
}

/** Frontmatter that the standard does not define, and `allowed-tools`, which not every host acts on. */
type VendorField =
  | 'agent'
  | 'allowed-tools'
  | 'argument-hint'
  | 'arguments'
  | 'color'
  | 'context'
  | 'disable-model-invocation'
  | 'disallowed-tools'
  | 'effort'
  | 'globs'
  | 'hooks'
  | 'icon'
  | 'model'
  | 'paths'
  | 'shell'
  | 'user-invocable'
  | 'when_to_use';

/** How a host lists skills to its model. */
export interface HostListing {
  /**
   * - `whole`: every skill with its description.
   * - `names-first`: every name, then whole descriptions while they fit.
   * - `names-only`: no descriptions, and names in alphabetical order while they fit.
   * - `alphabetical`: whole entries while they fit, then bare names, then a count.
   */
  policy: 'whole' | 'names-first' | 'names-only' | 'alphabetical';
  /** With the default model and settings. The host's own skills take `builtIn` of it. */
  budget?: { size: number; unit: 'characters' | 'tokens'; builtIn?: number };
  /** The further characters that an `alphabetical` listing spends on bare names. */
  namesBudget?: number;
  /** A longer description is cut to this many characters. */
  descriptionLength?: number;
  /** One skill's text in the listing, with `{name}`, `{description}`, `{path}` and `{location}` to fill in. */
  entry: string;
  /** The same for a skill that is listed without its description. */
  bareEntry?: string;
  /** What a user changes to have more shown. */
  setting?: string;
}

/** Where and how a host is told about an MCP server. */
export interface McpConfig {
  format: 'json' | 'toml';
  /** The first that exists is the one to edit; with none, the first is the one to create. */
  projectFiles: readonly string[];
  userFiles: readonly string[];
  /** The object or table that holds the servers by name. */
  key: string;
  /** The fixed fields of an entry that starts a program, and of one that names a URL. */
  stdio: Readonly<Record<string, string>>;
  http: Readonly<Record<string, string>>;
  /** Whether `command` is one list of the program and its arguments, with no `args`. */
  commandIsList?: boolean;
  /** The field that passes variables on to a program: a map of references, or a list of names. */
  environment: string;
  /** How the host is told to read the variable `VAR`: a reference in any text, or a field for a token's variable. */
  variables: Fact<{ reference: string } | { tokenField: string }>;
  /** What a person must do before the host uses a project's entry. */
  approval?: string;
  /** Whether the user's own entries need that too. */
  approvesUserEntries?: boolean;
  /**
   * Whether the host merges a project's entry into the user's entry of that name, and so fails if one is a URL and the
   * other a program.
   */
  mergesEntries?: boolean;
  /** Whether a program that it starts gets only a few variables, beside those that the entry names. */
  withholdsEnvironment?: boolean;
  /** How it is made to wait for the server's tools before its first request, and to start even if the server is dead. */
  waiting?: { entryFields: Record<string, boolean> } | { setting: string; value: number };
  /** How tools are allowed by name, in a host that asks before each call of a read-only tool. */
  allowList?: AllowList;
}

/** A JSON file of settings, for a project and for the user. */
export interface SettingsFiles {
  projectFile: string;
  userFile: string;
  /** Whether the project's file is one person's, and is not meant to be committed. */
  isPersonal?: boolean;
}

export interface AllowList extends SettingsFiles {
  /** The keys that lead to the list. */
  path: readonly string[];
  /** An item of it, with `{server}` and `{tool}` to fill in. */
  item: string;
  /** The other way, in the server's entry: a switch that allows all its tools, and a list of the only ones to use. */
  inEntry?: { allowAll: string; onlyTools: string };
}

/** A host that runs the hooks which its settings list under `hooks`. */
export interface HookSettings extends SettingsFiles {
  /** The event of a submitted prompt. */
  promptEvent: string;
  timeoutUnit: 'seconds' | 'milliseconds';
  /** Whether a hook can be a call of a tool, which needs no new process. */
  callsTools?: boolean;
  /** What makes it run a command in PowerShell, where that is not its only shell on Windows. */
  powerShellFields?: Record<string, string>;
  /** What a person must do before the host runs a new hook. */
  approval?: string;
}

/** A host that loads each JavaScript file of a folder. */
export interface HookPlugins {
  projectFolder: string;
  userFolder: string;
  /** What a person must do before the host loads a new plugin. */
  approval?: string;
}

/** Paths are POSIX. A project's are relative to its root; a user's start with `~/` or are absolute. */
export interface Host {
  id: string;
  name: string;
  /** The version that `ran` facts were seen on. */
  version?: string;
  /** The programs on `PATH`, and the files or folders, that show that the host is in use. */
  signs: { programs: readonly string[]; paths: readonly string[] };
  projectFolders: Fact<readonly string[]>;
  userFolders: Fact<readonly string[]>;
  /** How many folders deep it finds a skill, and whether it looks for one inside another. */
  reach: Fact<{ depth: number; insideSkills: boolean }>;
  /** Whether the host lists all skills that share a name, or only one of them. */
  listsNamesakes: Fact<boolean>;
  /** What a skill is called where its name and its folder differ. */
  namedBy: Fact<'name' | 'folder'>;
  /** The vendor fields that it acts on. */
  fields: Partial<Record<VendorField, Evidence>>;
  /** Whether its model is still offered a skill with `disable-model-invocation: true`. */
  offersManualOnly: Fact<boolean>;
  /** A file in the skill whose `policy.allow_implicit_invocation: false` keeps the skill from the model. */
  policyFile?: Fact<string>;
  /** A fault that is left out has not been tried on this host. */
  faults: Partial<Record<HostFault, Treatment>>;
  listing: Fact<HostListing>;
  mcp?: Fact<McpConfig>;
  /** The JSON setting that has it put a tree of the project's files in every conversation, which is on by default. */
  fileTree?: Fact<{ projectFile: string; path: readonly string[] }>;
  /** How it lets a program add context to each prompt. */
  hooks?: Fact<HookSettings | HookPlugins>;
  /** A variable that replaces the home folder for this host alone. */
  homeVariable?: string;
}
