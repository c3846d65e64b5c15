import type { Diagnostic } from '../errors.ts';
import type { Provenance } from './provenance.ts';
import type { WithheldFile } from './withheld.ts';

/** The path of a skill's main file among its files, however the source spells it. */
export const MAIN_FILE = 'SKILL.md';

/** A Claude Code plugin. Its skills are also known as `plugin:skill`. */
export interface Plugin {
  name: string;
  /** Its real folder on this machine, which a skill's text calls `${CLAUDE_PLUGIN_ROOT}`. */
  root: string;
  /** The name of the marketplace that lists it. */
  marketplace?: string;
}

/** A skill that a source has found. Its main file has not been read yet. */
export interface Entry {
  /** The main file's POSIX path in the source, such as `maths/review/SKILL.md`. Unique within the source. */
  location: string;
  /** Changes whenever the main file does, and whenever the source knows that another file has changed. */
  version: string;
  /** The main file's absolute path, when it is on this machine. Workers then read it themselves. */
  file?: string;
  /** The size of `file`. */
  size?: number;
  /** Left out of every list and search. Whoever knows its id can still load it. */
  unlisted?: boolean;
  /** A file other than the main one, such as `agents/openai.yaml`, keeps the skill from models. */
  manualOnly?: boolean;
  /** The plugin that a manifest in the source puts the skill in. */
  plugin?: Plugin;
  /** The skill is all of a fetched repository or package, so its author did not name its folder. */
  isWholeDownload?: boolean;
}

/** A plugin that a marketplace lists, and that lives in another repository. */
export interface RemotePlugin {
  name: string;
  /** As `skillway add` takes it. Absent for a kind of source that it cannot read, such as an npm package. */
  source?: string;
}

export interface Scan {
  remotePlugins?: RemotePlugin[];
  entries: Entry[];
  /** A diagnostic with the code `source-down` means that the entries are from an earlier copy. */
  diagnostics: Diagnostic[];
}

/** The codes of a source that cannot be read, and of a folder that is gone. Either makes a catalog unhealthy. */
export const OF_A_WHOLE_SOURCE: ReadonlySet<string> = new Set(['source-down', 'source-not-found']);

export interface ScanOptions {
  /** Called with the number of skills found so far. */
  onFound?: (count: number) => void;
  /**
   * Set when the scan was prompted only by `watch`, or by these outdated entries. A source may then skip everything
   * else, but must still return every entry.
   */
  outdated?: readonly Entry[];
  signal?: AbortSignal;
}

export interface SkillFile {
  /** POSIX, relative to the skill's folder. */
  path: string;
  size: number;
  /** `sha256:` and 64 hex digits, over the file's bytes. */
  digest: string;
  executable?: boolean;
}

/** A file whose digest is worked out only when it is asked for. */
export interface ListedFile extends Omit<SkillFile, 'digest'> {
  digest: () => string | Promise<string>;
  /** Reads the file directly, which saves the second lookup that `Source.read` would make. */
  read?: () => Uint8Array;
}

export interface Listing {
  /** The main file included. */
  files: ListedFile[];
  /** Files that were left out for a reason that their author should know. */
  diagnostics: Diagnostic[];
  /**
   * Files that exist but are not given out, if the source knows of them. Clutter such as `.DS_Store` is not included.
   */
  withheld?: WithheldFile[];
  /**
   * Whether no file has been added, removed or changed since. It is present where that is cheaper than listing the
   * files again.
   */
  isUnchanged?: () => boolean;
}

export interface ListOptions {
  /** Leaves out, with a diagnostic, what cannot be read. By default that fails, as a copy must be whole. */
  skipUnreadable?: boolean;
}

export interface ReadOptions {
  /** Default: 16 MiB, the limit of a served file. */
  maxBytes?: number;
}

export interface FileContent {
  bytes: Uint8Array;
  /** Whether the file still holds these bytes. Cheap enough to ask on every request. */
  isCurrent: () => boolean;
}

/** A place where skills live. Every source passes `test/sources/contract.js`. */
export interface Source {
  /** Names the source to a person: a folder, or a URL without credentials. */
  readonly label: string;
  /** Set for skills from another party's server. Models are shown it, and `allowed-tools` is not honoured. */
  readonly origin?: string;
  /** A repository or package that a scan has put on the disk: its top folder, and whether it has a path, fetched or not. */
  readonly download?: { top: string; has: (path: string) => boolean };
  /** Finds every skill. Once it has succeeded, a later failure leaves the last good state in service. */
  scan(options?: ScanOptions): Promise<Scan>;
  /** Fails with `skill-too-large` past the limits of a skill. */
  files(entry: Entry, options?: ListOptions): Promise<Listing>;
  /** Reads a path that `files` lists. Fails with `file-not-found` for any other, or with `file-too-large`. */
  read(entry: Entry, path: string, options?: ReadOptions): Promise<FileContent>;
  /** What to index for entries without a `file`, in their order. By default, each main file is `read`. */
  preview?(entries: readonly Entry[]): Promise<Uint8Array[]>;
  /** Those of the keys' vectors that the source has stored for a model, so that they need not be built here. */
  vectors?(model: string, keys: string[]): Promise<Map<string, Uint8Array>>;
  /** Where the skill was installed from, if it was. */
  provenance?(entry: Entry): Provenance | undefined;
  /** Whether the main file is still at the entry's version. By default it is, until the next scan. */
  isCurrent?(entry: Entry): boolean;
  /** Called after the first scan. Until `close`, it calls `onChange` whenever another scan may find something new. */
  watch?(onChange: () => void): void;
  close?(): Promise<void>;
}
