// How a host is told to run `skillway hook`. The prompt must go on even if this installation is changed or removed.
import { HOOK_DEADLINE_MS } from '../../skills/hook/answer.ts';
import { skillwayCommand } from './local-server.ts';

export const usesPowerShell = process.platform === 'win32';

/** The hook's own deadline, and time for Node to start on a busy machine. */
export const COMMAND_TIMEOUT_MS = HOOK_DEADLINE_MS + 1000;

/** A shell command that always exits with 0. An older skillway would exit with 2, which blocks the prompt. */
export function hookCommand(name: string, args: readonly string[]): string {
  const words = [...skillwayCommand().map(quoted), 'hook', '--name', name, ...args.map(quotedIfNeeded)].join(' ');
  return usesPowerShell ? `& ${words} 2>$null; exit 0` : `${words} 2>/dev/null || true`;
}

/** Whether `connect` wrote the line for this server, on any machine. */
export function isHookCommand(command: unknown, name: string): boolean {
  return typeof command === 'string' && command.includes(`skillway.js' hook --name ${name} `);
}

/** The command without this machine's paths, so that a team's ledger does not depend on who ran `connect` last. */
export function withoutInstallation(command: string): string {
  return command.replace(/^.*?skillway\.js' hook /s, 'skillway hook ');
}

const quoted = (word: string): string =>
  `'${usesPowerShell ? word.replace(/['‘’‚‛]/g, '$&$&') : word.replaceAll("'", `'\\''`)}'`;
const quotedIfNeeded = (word: string): string => (/^[\w-]+$/.test(word) ? word : quoted(word));

/** An OpenCode plugin. `refreshes` has it announce each start, as the other hosts do with their `SessionStart`. */
export function hookPlugin(name: string, args: readonly string[], refreshes: boolean): string {
  const command = [...skillwayCommand(), 'hook', '--name', name, ...args];
  return `// Written by "skillway connect", for this machine. It names the skills that fit each prompt.
import { execFile } from 'node:child_process';

const [program, ...args] = ${JSON.stringify(command)};

const ask = (input) =>
  new Promise((resolve) => {
    const child = execFile(program, args, { timeout: ${COMMAND_TIMEOUT_MS} }, (_, output) => resolve(output));
    child.stdin?.on('error', () => {}).end(JSON.stringify(input));
  });

export const SkillwayHook = async ({ directory: cwd }) => {${
    refreshes ? `\n  ask({ hook_event_name: 'SessionStart', cwd }).catch(() => {});` : ''
  }
  return {
    async 'chat.message'({ sessionID }, { message, parts }) {
      try {
        const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
        const output = await ask({ prompt: typed.map((part) => part.text).join('\\n'), session_id: sessionID, cwd });
        const text = JSON.parse(output).hookSpecificOutput.additionalContext;
        // Parts are kept in the order of their ids.
        const id = \`\${parts.at(-1).id}-${name}\`;
        parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true });
      } catch {
        // Nothing fits, or the hook failed. Either way the prompt goes on.
      }
    },
  };
};
`;
}
