/**
 * As an experimental MCP capability, or as a header of an archive, says that the server has already withheld what git
 * ignores. A file that a skill's `.gitignore` names is then there because git tracks it, which only the server can know.
 */
export const IGNORE_MARK = 'skillway-withholds-ignored';
