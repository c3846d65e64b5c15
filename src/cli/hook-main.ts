// The program of `skillway hook`. A host blocks the prompt when its hook exits 2, so this always exits 0.
import { Command } from 'commander';
import { explain } from '../errors.ts';
import { define } from './commands/hook.ts';

function giveUp(error: unknown): never {
  console.error(`error: ${explain(error)}`);
  process.exit(0);
}

process.on('uncaughtException', giveUp);
const command = new Command('skillway hook').exitOverride(() => process.exit(0));
define(command);
command.parseAsync(process.argv.slice(3), { from: 'user' }).catch(giveUp);
