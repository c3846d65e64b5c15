import { createInterface } from 'node:readline';
import type { RunResult, SkillAgent, TurnOptions } from '../agent/index.ts';
import { explain } from '../errors.ts';
import { colour, oneLine, print, say } from './output.ts';

const METHODS = { name: 'by name', rule: 'by rule', context: 'by context', llm: 'by the model', none: '' };
const HELP = '/NAME picks a skill, /clear forgets the conversation, /exit leaves. Ctrl-C stops an answer.';
const note = (text: string) => say(colour(process.stderr).dim(text));

/** Tells stderr of a tool call. A command is shown whole, with nothing in it that a terminal would act on. */
export function showToolCall({ name, input }: { name: string; input: unknown }): void {
  const { command } = Object(input);
  if (name !== 'run_command' || typeof command !== 'string')
    note(`tool: ${oneLine(`${name} ${JSON.stringify(input)}`)}`);
  else note(`$ ${command.replace(/[^\P{C}\n\t]/gu, '\uFFFD').replaceAll('\n', '\n  ')}`);
}

/** Streams one answer to stdout, and tells stderr how it came about. */
export async function showAnswer(agent: SkillAgent, query: string, options: TurnOptions): Promise<void> {
  let isLineOpen = false;
  let result: RunResult;
  try {
    result = await agent.respond(query, {
      ...options,
      onRoute: ({ skill, method }) => note(skill ? `skill: ${oneLine(skill)} (${METHODS[method]})` : 'skill: none'),
      onToolCall: showToolCall,
      onText(text) {
        // A model repeats what a skill tells it to, which may be a terminal's control codes.
        process.stdout.write(text.replace(/[^\P{Cc}\n\t]/gu, ''));
        isLineOpen = !text.endsWith('\n');
      },
    });
  } finally {
    if (isLineOpen) print('');
  }
  if (result.finishReason === 'length') say("warning: The answer stopped at the model's length limit.");
  else if (result.finishReason === 'content-filter') say("warning: The provider's content filter stopped the answer.");
  else if (!result.output.trim()) say("warning: The model's reply was empty.");
}

/** Answers each line of stdin. At a terminal, a failed or interrupted turn leaves the chat open. */
export async function chat(
  agent: SkillAgent,
  answer: (query: string, signal: AbortSignal) => Promise<void>,
  interrupted?: AbortSignal,
) {
  const isTerminal = Boolean(process.stdin.isTTY);
  const lines = createInterface({
    input: process.stdin,
    output: isTerminal ? process.stderr : undefined,
    signal: interrupted,
  });
  let turn: AbortController | undefined;
  let isOpen = true;
  lines.on('close', () => (isOpen = false));
  lines.on('SIGINT', () => (turn ? turn.abort() : lines.close()));
  interrupted?.addEventListener('abort', () => turn?.abort());
  const prompt = () => isTerminal && isOpen && lines.prompt();

  if (isTerminal) note(HELP);
  prompt();
  try {
    for await (const line of lines) {
      const query = line.trim();
      if (query === '/exit' || query === '/quit') return;
      turn = new AbortController();
      try {
        if (query === '/clear') agent.clearHistory();
        else if (query === '/help') note(HELP);
        else if (query) await answer(query, turn.signal);
      } catch (error) {
        if (!isTerminal) throw error;
        say(turn.signal.aborted ? 'Stopped.' : `${colour(process.stderr).red('error:')} ${explain(error)}`);
      }
      turn = undefined;
      prompt();
    }
    if (isTerminal) say('');
  } finally {
    lines.close();
  }
}
