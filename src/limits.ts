const KiB = 1024;
const MiB = 1024 * KiB;

/** Input past one of these is refused quickly, with a message that names the limit. */
export const limits = {
  mainFileBytes: 4 * MiB,
  /** With YAML aliases expanded. */
  frontmatterBytes: 64 * KiB,
  /** Folders from a source's root down to a skill. */
  folderDepth: 10,
  fileBytes: 16 * MiB,
  /** The official MCP client closes the connection on a longer stdio message. */
  stdioMessageBytes: 10 * MiB,
  skillFiles: 10_000,
  skillBytes: 256 * MiB,
  /** The MCP skills extension's own limits. A larger skill is left out of `skills/list`, and served all the same. */
  listedSkillFiles: 512,
  listedSkillBytes: 16 * MiB,
  queryBytes: 64 * KiB,
  httpBodyBytes: 4 * MiB,
  /** A model-facing tool returns this much text at a time, and says how to read on. */
  toolResultBytes: 256 * KiB,
} as const;

/** Node fires a timer that is set for any longer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A size as messages state it, such as "4 MiB". */
export function formatBytes(bytes: number): string {
  const [size, unit] = bytes >= MiB ? [MiB, 'MiB'] : bytes >= KiB ? [KiB, 'KiB'] : [1, 'bytes'];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}
