/** How a fact is known: seen by running the host, read in its documentation, or neither. */
export type Evidence = 'ran' | 'documented' | 'unconfirmed';

export interface Fact<T> {
  value: T;
  evidence: Evidence;
}

export const ran = <const T>(value: T): Fact<T> => ({ value, evidence: 'ran' });
export const documented = <const T>(value: T): Fact<T> => ({ value, evidence: 'documented' });
export const unconfirmed = <const T>(value: T): Fact<T> => ({ value, evidence: 'unconfirmed' });

/** The codes of the diagnostics on which hosts differ. */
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
] as const;

export type Fault = (typeof faults)[number];

/** `cuts` loads the skill but loses text, `refuses` reports an error, and `skips` says nothing. */
export type Outcome = 'loads' | 'cuts' | 'refuses' | 'skips';

export interface Treatment {
  outcome: Outcome;
  /** Follows the host's name in a sentence: "cuts the description at 1,024 characters". */
  phrase: string;
  evidence: Evidence;
}

/** Frontmatter that the standard does not define, and `allowed-tools`, which not every host acts on. */
export type VendorField =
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
export interface Listing {
  /**
   * - `whole`: every skill with its description.
   * - `names-first`: every name, then whole descriptions while they fit.
   * - `names-only`: no descriptions, and names in alphabetical order while they fit.
   * - `alphabetical`: whole entries while they fit, then bare names, then a count.
   */
  policy: 'whole' | 'names-first' | 'names-only' | 'alphabetical';
  /** The budget in characters, with the default model and settings. */
  budget?: number;
  /** A longer description is cut to this many characters. */
  descriptionLength?: number;
  /** One skill's text in the listing, with `{name}`, `{description}` and `{path}` to fill in. */
  entry: string;
  /** The same for a skill that is listed without its description. */
  bareEntry?: string;
  /** What a user changes to have more shown. */
  setting?: string;
}

/** Where and how a host is told about an MCP server. */
export interface McpConfig {
  format: 'json' | 'toml';
  /** The first that exists is in use; with none, the first is the one to create. */
  projectFiles: readonly string[];
  userFiles: readonly string[];
  /** The object or table that holds the servers by name. */
  key: string;
  /** The fixed fields of an entry that starts a program, and of one that names a URL. */
  stdio: Readonly<Record<string, string | readonly string[]>>;
  http: Readonly<Record<string, string | readonly string[]>>;
  /** Whether `command` is one list of the program and its arguments, with no `args`. */
  commandIsList?: boolean;
  /** How a bearer token is read from the environment: a field that names the variable, or a reference to `VAR`. */
  token: Fact<{ field: string } | { reference: string }>;
  /** What a person must do before the host uses a project's entry. */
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
  /** Whether it finds `group/name/SKILL.md`. */
  findsNested: Fact<boolean>;
  /** What a skill is called where its name and its folder differ. */
  namedBy: Fact<'name' | 'folder'>;
  /** The vendor fields that it acts on. */
  fields: Partial<Record<VendorField, Evidence>>;
  /** Whether its model is still offered a skill with `disable-model-invocation: true`. */
  offersManualOnly: Fact<boolean>;
  /** A file in the skill whose `policy.allow_implicit_invocation: false` keeps the skill from the model. */
  policyFile?: Fact<string>;
  /** A fault that is left out has not been tried on this host. */
  faults: Partial<Record<Fault, Treatment>>;
  listing: Fact<Listing>;
  mcp?: Fact<McpConfig>;
}
