const KiB = 1024;
const MiB = 1024 * KiB;
const GiB = 1024 * MiB;

/** Input past one of these is refused quickly, with a message that names the limit. */
export const limits = {
  mainFileBytes: 4 * MiB,
  /** With YAML aliases expanded. */
  frontmatterBytes: 64 * KiB,
  /** Levels of lists and maps. */
  frontmatterDepth: 64,
  /** Folders from a source's root down to a skill. */
  folderDepth: 10,
  /** On Linux each folder takes a watch. Past this many in one source, the subfolders of skills get none. */
  watchedFolders: 40_000,
  fileBytes: 16 * MiB,
  /** Every line of a skill's `.gitignore` is tried on each file. */
  ignoreFileBytes: 64 * KiB,
  /** The official MCP client closes the connection on a longer stdio message. */
  stdioMessageBytes: 10 * MiB,
  skillFiles: 10_000,
  skillBytes: 256 * MiB,
  /** The MCP skills extension's own limits. A larger skill is left out of `skills/list`, and served all the same. */
  listedSkillFiles: 512,
  listedSkillBytes: 16 * MiB,
  queryBytes: 64 * KiB,
  /** Of a longer request, only the start is embedded. All of it is searched by words. */
  embeddedRequestLength: 2000,
  /** The files of a model from the hub. One ONNX file can hold no more. */
  embeddingModelBytes: 2 * GiB,
  httpBodyBytes: 4 * MiB,
  /** With the URL: room for a query of which every byte is percent-encoded, and Node's usual 16 KiB. */
  httpHeaderBytes: 208 * KiB,
  /**
   * The limits on an HTTP body's JSON: its depth, the keys of one object, its values in all, and the messages in a
   * batch.
   */
  jsonDepth: 256,
  jsonKeys: 10_000,
  jsonValues: 200_000,
  batchMessages: 100,
  /** The length of the URI of a resource that is read or subscribed to. */
  uriLength: 64 * KiB,
  /** A model-facing tool returns this much text at a time, and says how to read on. Hosts cut a result near 50 KB. */
  toolResultBytes: 38 * KiB,
  toolResultLines: 2000,
  /** Claude Code cuts a longer tool description. */
  toolDescriptionLength: 2048,
  /** Providers take an image of 5 MB, counted in base64. A larger picture is paged like any binary file. */
  pictureBytes: 3.5 * MiB,

  /** Each operation searches the whole text. */
  patchOperations: 1000,
  /** Room to replace the whole of the largest main file, however JSON escapes it. */
  patchBytes: 64 * MiB,
  /**
   * Without a limit, tools that call each other and never wait for I/O would fill the heap before they could be
   * cancelled.
   */
  toolCallDepth: 32,
  /** A host can keep its whole history in its config. */
  hostConfigBytes: 16 * MiB,
  /** The size of the lock file, and of the record of installs. */
  lockBytes: 256 * MiB,

  /**
   * The files in a workspace, not counting dependencies and caches. They are searched for credentials before each
   * command.
   */
  workspaceFiles: 200_000,
  /** A command is stopped after this time, unless the user sets another, or after this much output. */
  commandMs: 120_000,
  commandOutputBytes: 64 * MiB,
  /** What a model is given of that output: its start and its end. */
  commandResultBytes: 32 * KiB,

  gitSpecLength: 2048,
  /** A repository's list of files, and the files themselves. */
  gitListingBytes: 128 * MiB,
  repositoryBytes: 4 * GiB,

  /** The length of a `search_tools` pattern. */
  patternLength: 500,
  /** Matching is linear in the text and in the compiled pattern, which `{1000}` makes large. */
  patternSteps: 2000,
  patternMs: 1000,

  /** Clients that listen for a server's changes. */
  listeners: 1024,
  /** A client that leaves this much unread is dropped, so that it cannot fill the server's memory. */
  unreadEventBytes: 32 * MiB,
  /** Past this, the oldest subscription is forgotten. */
  subscribedUris: 10_000,

  /** A reply from another server. This is enough for the largest file that may be served, however JSON escapes it. */
  replyBytes: 128 * MiB,
  webIndexBytes: 64 * MiB,
  pathLength: 1024,
  fileNameBytes: 255,
  /** The pages of one list from another server. */
  listPages: 5000,
  listItems: 250_000,
  /** A page may be empty, as when a server filters it. This many in a row with nothing new is a loop. */
  idleListPages: 100,
} as const;

/** Node fires a timer immediately if its delay is longer than this. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A size as messages state it, such as "4 MiB". */
export function formatBytes(bytes: number): string {
  const [size, unit] = bytes >= MiB ? [MiB, 'MiB'] : bytes >= KiB ? [KiB, 'KiB'] : [1, 'bytes'];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}

/** A whole number with commas, such as "10,000". `toLocaleString` would spend 10 ms of a start on loading its locale. */
export function formatCount(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}
