import type { AgentTool, AgentTools } from '../../skills/agent-tool-types.ts';
import { flatSchema } from '../../skills/flat-schema.ts';
import type { CommandResult } from './sandbox.ts';

export interface CommandRunner {
  /** Its real path. */
  readonly folder: string;
  /** Runs a bash command. Commands run one at a time. One that fails or passes a limit still resolves. */
  run(command: string, options?: { signal?: AbortSignal }): Promise<CommandResult>;
}

export type CommandTools = { run_command: AgentTool<{ command: string }> };
export type WorkspaceTools = AgentTools & CommandTools;

export function commandTools(workspace: CommandRunner, allowNet: readonly string[], timeoutMs: number): CommandTools {
  const description = [
    `Runs a bash command in a sandbox, and returns its output. Each command starts in ${workspace.folder}, where the`,
    "user's files are and results belong. It can write only there and in $TMPDIR. A skill's folder is read-only: run",
    "its scripts by their full paths. Git's and agents' settings, such as .git, .github and .mcp.json, are read-only",
    'too, and show as empty folders where they are missing.',
    allowNet.length > 0 ? `The network reaches only ${allowNet.join(', ')}.` : 'There is no network.',
    `A command has no input and ${timeoutMs / 1000} s to run, and whatever it starts ends with it.`,
  ].join(' ');
  return {
    run_command: {
      description,
      inputSchema: flatSchema({ command: { type: 'string' } }, ['command']),
      async execute({ command }, options) {
        const { output, exitCode, stopped } = await workspace.run(command, { signal: options?.abortSignal });
        const end = stopped ?? (exitCode === 0 ? '' : `The command failed with exit code ${exitCode}.`);
        return [output.trimEnd(), end].filter(Boolean).join('\n') || 'The command succeeded, with no output.';
      },
    },
  };
}
