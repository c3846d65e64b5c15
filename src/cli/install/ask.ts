import { createInterface } from 'node:readline';
import { SkillwayError } from '../../errors.ts';
import type { Outcome } from '../../install/outcome.ts';
import { colouredDiff } from '../check/terminal.ts';
import { colour, print, say } from '../output.ts';
import { describe } from './describe.ts';

/** Shows what is at stake, and waits for a yes. Anything else is a no, and so is the end of input. */
export function ask(question: Outcome): Promise<boolean> {
  const { name, status } = question;
  const colours = colour(process.stderr);
  if (question.diff) print(colouredDiff(question.diff));
  say([colours.bold(name), ...describe({ ...question, message: undefined }, colours)].join('\n'));
  const prompt =
    status === 'needs-consent' ? `Take these changes to ${name}?` : `Remove ${name}, and lose these edits?`;
  return confirm(prompt);
}

export function confirm(prompt: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve, reject) => {
    terminal.on('close', () => resolve(false));
    terminal.on('SIGINT', () => {
      reject(new SkillwayError('stopped', 'Stopped. Nothing was changed.'));
      say('');
      terminal.close();
    });
    terminal.question(`${prompt} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}
