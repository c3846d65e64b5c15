// The program of `skillway hook`. A host blocks the prompt when its hook exits 2, so this always exits 0.
import { Command } from 'commander';
import { explain } from '../errors.ts';
import { define } from './commands/hook.ts';

function giveUp(error: unknown): never {
  console.error(`error: ${explain(error)}`);
  process.exit(0);
}

/** Resolves to whether it has searched. */
export async function main(): Promise<boolean> {
  process.on('uncaughtException', giveUp);
  const command = new Command('skillway hook').exitOverride(() => process.exit(0));
  let hasSearched = false;
  define(command, () => (hasSearched = true));
  await command.parseAsync(process.argv.slice(3), { from: 'user' }).catch(giveUp);
  return hasSearched;
}
