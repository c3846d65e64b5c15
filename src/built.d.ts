// The build writes these as modules and not as files, so that they travel with a program's bundle.

declare module '#built/worker' {
  /** The indexing worker's code, with all that it imports. */
  const code: string;
  export default code;
}

declare module '#built/console' {
  /** The console's files by name, in base64. */
  const files: Record<string, string>;
  export default files;
}

/** The code of the worker that helps `check` with a large tree, as a CommonJS script. */
declare module '#built/check-worker' {
  const code: string;
  export default code;
}
