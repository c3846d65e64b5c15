/**
 * The name of an experimental MCP capability, and of an archive's header. It says that the server has already withheld
 * what git ignores. If such a server sends a file that a skill's `.gitignore` names, git tracks that file.
 */
export const IGNORE_MARK = 'skillway-withholds-ignored';
