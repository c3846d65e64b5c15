import { Command, CommanderError } from 'commander';
import { explain } from '../errors.ts';
import { version } from '../version.ts';
import { colour, say } from './output.ts';

/** Each has a file in `commands/` that exports `define`. Only the one that runs is loaded. */
const summaries = {
  serve: 'Serve skills to MCP clients',
  search: 'Rank skills for a request',
  embed: 'Fetch the embedding model and build the vectors for search by meaning',
  list: 'List the catalog',
  run: 'Route a request and answer it with a model',
  new: 'Start a skill',
  check: 'Find what will break a skill',
  test: 'Run trigger tests against the whole catalog',
  patch: 'Apply a proposed edit to a skill, with guards',
  pack: 'Build zips, a web index and a Claude Code marketplace',
  doctor: "Show what each host's model will see",
  add: 'Install skills from a source',
  install: 'Install what the lock file names',
  update: 'Update installed skills, keeping local edits',
  remove: 'Remove installed skills',
  move: "Move skills between the hosts' folders and the library",
  connect: 'Wire a source or a server into agent hosts',
  hook: "Answer a host's prompt hook with the skills that fit",
  publish: 'Store a version of the catalog in PostgreSQL',
  stats: 'Show which skills are used, and which requests find nothing',
};

const program = new Command('skillway')
  .description('Gives any agent the right skill out of thousands.')
  .version(version)
  .configureOutput({ outputError: (text, write) => write(withoutPasswords(text)) })
  .exitOverride();

// A reader such as `head` may close the pipe early, which is no failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    if (stream === process.stdout) process.exit();
  });
}

/** Runs the command that the process's arguments name. It never rejects. */
export async function runProgram(
  load: (name: string) => Promise<{ define: (command: Command) => void }>,
): Promise<void> {
  try {
    const [first, second] = process.argv.slice(2);
    const wanted = first === 'help' ? second : first;
    for (const [name, summary] of Object.entries(summaries)) {
      const command = program.command(name).description(summary);
      if (name !== wanted) continue;
      (await load(name)).define(command);
      command.showHelpAfterError(usageOf(command));
    }
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError))
      say(`${colour(process.stderr).red('error:')} ${withoutPasswords(explain(error))}`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  }
}

/** Some commands take their sources as arguments and some by a flag. Mixing those up is the likeliest mistake. */
function usageOf(command: Command): string {
  const from = command.options.some(({ long }) => long === '--from') ? '[--from SOURCE] ' : '';
  return `Usage: skillway ${command.name()} ${from}${command.usage()}`;
}

/** An error may quote a mistyped argument, and that may be a URL. */
function withoutPasswords(message: string): string {
  return message.replace(/(:\/\/?[^\s/:]*:)\S*@/g, '$1***@');
}
