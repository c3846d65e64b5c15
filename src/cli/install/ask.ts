import { createInterface } from 'node:readline';
import type { Outcome } from '../../install/outcome.ts';
import { colour, say } from '../output.ts';
import { describe } from './describe.ts';

/** Shows what is at stake, and waits for a yes. Anything else is a no, and so is the end of input. */
export function ask(question: Outcome): Promise<boolean> {
  const { name, status } = question;
  const colours = colour(process.stderr);
  say([colours.bold(name), ...describe(question, colours)].join('\n'));
  const prompt =
    status === 'needs-consent' ? `Take these changes to ${name}?` : `Remove ${name}, and lose these edits?`;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.on('close', () => resolve(false));
    terminal.on('SIGINT', () => {
      // Nothing has been written yet, and the next run clears up after this one.
      say('');
      process.kill(process.pid, 'SIGINT');
    });
    terminal.question(`${prompt} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}
