import type { Host } from '../host.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { gemini } from './gemini.ts';
import { cursor, goose, kiro, vscode, windsurf } from './not-run.ts';
import { opencode } from './opencode.ts';

/** When the facts were gathered. Hosts were run on Linux, signed out, for one request, with a stand-in model. */
export const factsDate = '2027-01-02';

export const hosts: readonly Host[] = [
  claudeCode,
  codex,
  copilot,
  vscode,
  cursor,
  gemini,
  opencode,
  windsurf,
  kiro,
  goose,
];
