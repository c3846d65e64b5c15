// The program of `skillway check`, which editors and git hooks run on every change.
import * as check from './commands/check.ts';
import { runProgram } from './program.ts';

void runProgram(async () => check);
