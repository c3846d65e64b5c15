/** A file that is in a skill's folder, but is not given out. */
export interface WithheldFile {
  /** POSIX, in the skill. A folder's ends in a slash. */
  path: string;
  reason: 'ignored' | 'credentials';
  /** Set if git would still commit the file. */
  isExposed?: boolean;
}

/** Ends a sentence such as "It is withheld, as …". */
export const WITHHELD_BECAUSE: Record<WithheldFile['reason'], string> = {
  ignored: 'git ignores it',
  credentials: 'it holds credentials',
};

/** The withheld files that a text names by their path in the skill, each with the offset where it first does. */
export function namedIn(text: string, withheld: readonly WithheldFile[] = []): (WithheldFile & { index: number })[] {
  return withheld.flatMap((file) => {
    if (!text.includes(file.path)) return [];
    const path = file.path.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
    // It may follow `./` or a variable such as `${SKILL_DIR}/`, but no other folder.
    const start = String.raw`(?<=(?:^|[^\w./~-])(?:\./)?|(?:\}|\$\w+)/)`;
    const index = text.search(new RegExp(start + path + (file.path.endsWith('/') ? '' : String.raw`(?![.]?[\w/-])`)));
    return index < 0 ? [] : { ...file, index };
  });
}
