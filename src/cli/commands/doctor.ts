import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { HostReport, HostsReport, SkillReport } from '../../authoring/doctor/index.ts';
import { isLibraryFolder } from '../../catalog/usual-folders.ts';
import { httpUrl } from '../../client/http.ts';
import { tokenFor } from '../../client/tokens.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { isPointerName } from '../../hosts/index.ts';
import { type NamedSources, namedSources, sourcesOf } from '../../install/connect/named-sources.ts';
import { formatCount } from '../../limits.ts';
import { collect, listOption } from '../options.ts';
import { colour, count, nearPath, oneLine, print, printJson, say } from '../output.ts';

interface Options {
  hosts?: string[];
  from?: string[];
  user?: boolean;
  verbose?: boolean;
  tokenEnv?: string;
  json?: boolean;
}

const NAMES_SHOWN = 3;

export function define(command: Command): void {
  command
    .argument('[url]', 'an MCP server to try, in place of the report on hosts')
    .addOption(listOption('--hosts <ids>', 'only these hosts, with commas', 'SKILLWAY_HOSTS'))
    .option('--from <source>', "judge these skills as if installed, in place of the project's; repeatable", collect)
    .option('--user', "add the hosts' folders for this user")
    .option('--verbose', 'name every skill')
    .option('--token-env <variable>', "the variable that holds the server's bearer token")
    .option('--json', 'print JSON')
    .action((url: string | undefined, options: Options) => (url ? tryServer(url, options) : showHosts(options)));
}

async function tryServer(address: string, { tokenEnv, json }: Options): Promise<void> {
  if (!/^https?:\/\//i.test(address)) {
    const hint = "A server's URL starts with http:// or https://. Give a folder with --from.";
    throw new SkillwayError('bad-url', 'The argument is not a URL.', { hint });
  }
  const token = tokenEnv ? process.env[tokenEnv] : tokenFor(httpUrl(address));
  if (tokenEnv && !token) throw new SkillwayError('usage', 'The variable that --token-env names is not set.');
  const { checkServer } = await import('../../authoring/doctor/checklist.ts');
  const checklist = await checkServer(address, { token });
  if (!checklist.ok) process.exitCode = checklist.steps[0].status === 'failed' ? 2 : 1;
  if (json) return printJson(checklist);
  const { green, red, dim } = colour();
  const paint = { passed: green, failed: red, skipped: dim };
  for (const { id, status, detail } of checklist.steps) {
    print(`${paint[status](status.padEnd(7))}  ${id.padEnd(15)}  ${oneLine(detail)}`);
  }
}

async function showHosts(options: Options): Promise<void> {
  const { reportHosts } = await import('../../authoring/doctor/report-hosts.ts');
  const movable = options.from ? [] : await findMovable(options);
  const report = await reportHosts({ ...options, movable });
  const libraries = options.from ? [] : await findLibraries(options);
  if (!report.ok) process.exitCode = 1;
  const connected = options.from ? [] : await connectedCatalogs();
  if (options.json) return printJson({ ...report, connected, libraries });

  for (const { path, skills } of libraries)
    print(oneLine(`The library ${nearPath(path)} has ${count(skills, 'skill')}, which no host lists.`));
  for (const { name, from, skills, error } of connected) {
    const state = error ?? `Hosts search its ${count(skills!, 'skill')}, and list none of them.`;
    print(oneLine(`The server "${name}" is connected to ${from.map((each) => nearPath(each)).join(', ')}. ${state}`));
  }

  for (const { path, message } of report.diagnostics.slice(0, options.verbose ? undefined : NAMES_SHOWN)) {
    say(oneLine(`warning: ${nearPath(path)}: ${message}`));
  }
  if (!options.verbose && report.diagnostics.length > NAMES_SHOWN) say('--verbose shows the other warnings.');
  if (report.hosts.every(({ skills }) => skills.length === 0)) {
    if (connected.length + libraries.length > 0) return;
    return say('No skills were found. Add --user or --from SOURCE, or start one with "skillway new NAME".');
  }
  printTable(report);
  printSavings(report, movable.length, options);
  for (const host of report.hosts) {
    if (options.verbose || options.hosts || host.evidence !== 'unconfirmed') printDetails(host, options.verbose);
  }
  sayNextSteps(report, options);
}

/** If the lock cannot be read, `doctor` only loses its estimate of the savings. */
async function findMovable({ user }: Options): Promise<string[]> {
  const { movableSkills } = await import('../../install/library/move-in.ts');
  try {
    return [...new Set([...movableSkills({}), ...(user ? movableSkills({ user }) : [])])];
  } catch (error) {
    say(oneLine(`warning: What "move --library" would save is not known. ${explain(error)}`));
    return [];
  }
}

async function findLibraries({ user }: Options): Promise<{ path: string; skills: number }[]> {
  const { defaultSources, openSource, userSources } = await import('../../skills/sources.ts');
  const folders = [...defaultSources(), ...(user ? userSources() : [])].filter(isLibraryFolder);
  const paths = [...new Set(folders.map((folder) => resolve(folder)))];
  return Promise.all(
    paths.map(async (path) => ({ path, skills: (await (await openSource(path)).scan()).entries.length })),
  );
}

function printSavings({ hosts }: HostsReport, skills: number, { user }: Options): void {
  const savings = hosts.flatMap(({ name, evidence, tokensSavedByMove: saved = 0 }) =>
    saved > 0 && evidence !== 'unconfirmed' ? `${formatCount(saved)} in ${name}` : [],
  );
  if (savings.length === 0) return;
  const command = `"skillway move --library"${user ? ', here and with --user,' : ''}`;
  print(
    `\n${command} would take ${count(skills, 'skill')} off these lists. Tokens saved in every request: ${savings.join(', ')}.`,
  );
  print('The search tools that take their place have a small cost, which does not grow with the library.');
}

/** What `connect --from` named on this machine, with the number of its skills or the reason why it does not open. */
async function connectedCatalogs(): Promise<(NamedSources & { skills?: number; error?: string })[]> {
  const { openSkills } = await import('../../skills/open-skills.ts');
  return Promise.all(
    [...namedSources('.'), ...namedSources(undefined)].map(async (named) => {
      try {
        const skills = await openSkills(sourcesOf([named]));
        await skills.close();
        return { ...named, skills: skills.list().length };
      } catch (error) {
        return { ...named, error: explain(error) };
      }
    }),
  );
}

function printTable({ hosts, factsDate }: HostsReport): void {
  const line = (name: string, cells: string[]): string =>
    name.padEnd(24) + cells.map((cell) => cell.padStart(11)).join('');
  print(colour().bold(line('Host', ['Described', 'Name only', 'Absent', 'Refused', 'Tokens'])));
  for (const { name, version = '', counts, tokens, evidence } of hosts) {
    const cells = [...Object.values(counts), tokens].map(formatCount);
    print(line(`${name} ${version}`, cells) + (evidence === 'unconfirmed' ? '  unconfirmed' : ''));
  }
  print(`\nEstimates for default settings, from facts of ${factsDate}. "unconfirmed" marks what is only assumed.`);
}

function printDetails({ name, skills, counts, setting }: HostReport, verbose = false): void {
  const groups = new Map<string, SkillReport[]>();
  for (const skill of skills) {
    const { state, reason, evidence } = skill;
    if (!reason && !verbose) continue;
    const heading = `${state.replace('-', ' ')}${reason ? `, ${reason}` : ''}${evidence === 'unconfirmed' ? ' (unconfirmed)' : ''}`;
    if (!groups.get(heading)?.push(skill)) groups.set(heading, [skill]);
  }
  if (groups.size > 0) print(`\n${colour().bold(name)}`);
  for (const [heading, members] of groups) {
    print(`  ${count(members.length, 'skill')} ${heading}`);
    const names = members.slice(0, NAMES_SHOWN).map((skill) => skill.name);
    if (!verbose) print(`    ${oneLine(names.join(', '))}${members.length > NAMES_SHOWN ? ', …' : ''}`);
    else for (const skill of members) print(`    ${oneLine(skill.name)}  ${oneLine(nearPath(skill.path))}`);
  }
  if (setting && counts['name-only'] > 0) print(`  To have more shown: ${setting}`);
}

function sayNextSteps({ hosts }: HostsReport, { user, from }: Options): void {
  say('');
  if (!user) say("The user's own skills share these budgets: --user counts them too.");
  if (!from && hosts.every(({ tokens }) => tokens === 0)) say('--from FOLDER judges skills as if they were installed.');
  const isConnected = hosts.some(({ skills }) => skills.some(({ name }) => isPointerName(name)));
  const advice = isConnected
    ? 'A host that "skillway connect" has wired up also finds its server\'s skills by search, though they count as absent here.'
    : '"skillway connect" lets a model search every skill at a small, fixed cost.';
  say(`"skillway check" explains faults. ${advice}`);
}
