// Skills are installed one by one, so a file that a skill names outside its own folder is missing.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { MAIN_FILE } from '../catalog/source.ts';
import type { Diagnostic } from '../errors.ts';
import type { Installed } from './installation.ts';
import { isReadForPaths, pathsNamedAbove, pathsNamedFromRoot } from './library/named-paths.ts';
import { someOf } from './names.ts';
import type { Step } from './step.ts';
import type { Upstream } from './upstream.ts';
import { WholeSource } from './whole-source.ts';

const PLUGIN_PATH = /\$\{?CLAUDE_PLUGIN_ROOT\}?(?:"?\/[\w./-]*\w)?/g;
const OWN_PATH = /\]\((?![a-z]+:|[#/])([^)\s#]+)|`((?:scripts|references|assets)\/[\w./-]+)/g;
/** The ways to name a skill without its path. A plain word is taken for a name only where it is marked as one. */
const SKILL_NAMES = [
  / skill\b(?<=[`*"][/$]?([a-z\d-]{1,64})[`*"]{1,2} skill)/g,
  / skill\b(?<=\bthe ([a-z\d-]{1,64}) skill)/g,
  /\/(?<=[\s`(]\/)([a-z][a-z\d-]{0,63})(?![\w/-]|\.\w)/g,
  /\/skills\/([a-z\d-]{1,64})\//g,
  /[Ss]kill:?\*{0,2} [`*"]{1,2}[/$]?([a-z\d-]{1,64})[`*"]/g,
  /:(?<=[a-z]:)([a-z][a-z\d-]{0,63})(?![\w/:-]|\.\w)/g,
];
const REQUIRED_IN_HEADER = /^ *(?:requires|depends[-_]on|dependencies|required[-_]skills):(.*(?:\r?\n *- .*)*)/gm;
const MOST_NAMED = 30;

/** What the instructions and scripts of a skill name. Paths are POSIX, from the skill's folder. */
interface Mentions {
  above: Set<string>;
  inPlugin: Set<string>;
  skills: Set<string>;
}

/**
 * Adds warnings to a step that installs the skill at `location`: one for each skill, file and plugin that it names and
 * would not find, with the command that installs it. `isInstalled` tells which other skills will be there.
 */
export async function withNeeds(
  step: Step,
  upstream: Upstream,
  location: string,
  { local }: Installed,
  isInstalled: (name: string) => boolean,
): Promise<Step> {
  if (!step.outcome.changed?.length || !upstream.skills.entry(location)!.file) return step;
  const isLoneUrl = /^https?:.*\.md$/i.test(upstream.name) && !upstream.repository;
  const messages = isLoneUrl
    ? await missingFromUrl(upstream, location)
    : await missingFromSource(upstream, location, local.path, isInstalled);
  const needs = messages.map((message): Diagnostic => ({
    code: 'missing-need',
    severity: 'warning',
    message,
    path: MAIN_FILE,
  }));
  if (needs.length > 0) step.outcome.warnings = [...(step.outcome.warnings ?? []), ...needs];
  return step;
}

async function missingFromUrl(upstream: Upstream, location: string): Promise<string[]> {
  const text = Buffer.from(await upstream.read(location, MAIN_FILE)).toString();
  const paths = new Set(Array.from(text.matchAll(OWN_PATH), ([, link, code]) => link ?? code));
  if (paths.size === 0) return [];
  const named = someOf([...paths], MOST_NAMED);
  return [`A URL brings one file, so these are missing: ${named}. Add the skill's repository or package instead.`];
}

async function missingFromSource(
  upstream: Upstream,
  location: string,
  folder: string,
  isInstalled: (name: string) => boolean,
): Promise<string[]> {
  const entry = upstream.skills.entry(location)!;
  const whole = new WholeSource(upstream, entry);
  const mentions = await mentionsOf(upstream, location, whole);
  const [siblings, files, skillsOfFiles] = [new Set<string>(), [] as string[], new Set<string>()];
  for (const named of mentions.above) {
    if (!whole.has(named) || existsSync(join(folder, named))) continue;
    const skill = whole.skillAround(named);
    const name = skill && /^\.\.\/([^/]+)$/.exec(skill)?.[1];
    // A skill is installed under its id, which need not be the name of its folder in the source.
    if (name && ((await whole.idOf(skill)) ?? name) === name) {
      if (!isInstalled(name)) siblings.add(skill);
    } else {
      files.push(named);
      if (skill) skillsOfFiles.add(skill);
    }
  }
  for (const name of mentions.skills) {
    const skill = !isInstalled(name) && whole.skillCalled(name);
    if (skill && !isInstalled((await whole.idOf(skill)) ?? name)) siblings.add(skill);
  }
  // A skill that only explains how to write plugins mentions the plugin root too, but is not in a plugin.
  if (entry.plugin || [...mentions.inPlugin].some((named) => whole.hasInPlugin(named)))
    files.push(...mentions.inPlugin);

  const messages: string[] = [];
  if (siblings.size > 0) {
    const names = Array.from(siblings, (path) => posix.basename(path));
    const command = whole.command([], [...siblings]);
    messages.push(`It names skills that are not installed: ${someOf(names, MOST_NAMED)}. To bring them: ${command}`);
  }
  if (files.length > 0) {
    const command = whole.command(['--library'], ['.', ...siblings, ...skillsOfFiles], files);
    messages.push(
      `It names files outside its folder, which are not installed: ${someOf(files, MOST_NAMED)}. To have it with them: ${command}`,
    );
  }
  return messages;
}

async function mentionsOf(upstream: Upstream, location: string, whole: WholeSource): Promise<Mentions> {
  const mentions: Mentions = { above: new Set(), inPlugin: new Set(), skills: new Set() };
  const { files } = await upstream.list(location);
  const exists = (named: string): boolean => (named.startsWith('..') ? whole.has(named) : files.has(named));
  for (const [path, { size }] of files) {
    if (!isReadForPaths(path, size)) continue;
    const text = new TextDecoder().decode(await upstream.read(location, path));
    if (text.includes('../')) for (const named of pathsNamedAbove(text, path)) mentions.above.add(named);
    for (const named of pathsNamedFromRoot(text, path, exists)) mentions.above.add(named);
    for (const typed of text.match(PLUGIN_PATH) ?? []) {
      const named = typed.replace('"', '');
      // A supporting file may mention such a path only as an example, so there it counts only if the path exists.
      if (path === MAIN_FILE || whole.hasInPlugin(named)) mentions.inPlugin.add(named);
    }
    if (path === MAIN_FILE) mentions.skills = new Set(skillsNamedIn(text));
  }
  return mentions;
}

function skillsNamedIn(text: string): string[] {
  const header = text.slice(0, Math.max(0, text.indexOf('\n---', 3)));
  return [
    ...SKILL_NAMES.flatMap((pattern) => Array.from(text.matchAll(pattern), ([, name]) => name)),
    ...[...header.matchAll(REQUIRED_IN_HEADER)].flatMap(([, list]) => list.match(/[a-z\d][a-z\d-]*/g) ?? []),
  ];
}
