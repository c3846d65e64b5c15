/** An inline command is matched in a lookahead, so that one match cannot swallow the next. */
const LOAD_COMMANDS = [/(?<![\w`])!(?=(`[^`]+`))/g, /```!([^]*?)(?:```|$)/g];

/** The commands that some hosts run when they load a body, inline or fenced, each as it is written. */
export function loadCommandsOf(body: string): { text: string; index: number }[] {
  if (!body.includes('!`') && !body.includes('```!')) return [];
  return LOAD_COMMANDS.flatMap((pattern) => [...body.matchAll(pattern)])
    .map(({ 0: start, 1: code, index }) => ({ text: start === '!' ? start + code : start, index }))
    .sort((a, b) => a.index - b.index);
}
