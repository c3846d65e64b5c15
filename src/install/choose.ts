// Which of a source's skills `add` is to install.
import { posix } from 'node:path';
import { isFixture } from '../catalog/copies.ts';
import { folderNameOf, isMainFile } from '../catalog/layout.ts';
import { type Diagnostic, SkillwayError } from '../errors.ts';
import type { Identity } from '../skills/identify.ts';
import { nearestOf, someOf } from './names.ts';
import type { Upstream } from './upstream.ts';

/** Whether the lock has the skill at this location of the source. */
type IsLocked = (location: string) => boolean;

const hintOf = (fault?: Diagnostic): string | undefined => fault && `${fault.path}: ${fault.message}`;

/** The named skills, or else all that the source offers. `notices` tell of those that were not chosen. */
export async function choose(
  upstream: Upstream,
  names: readonly string[],
  isLocked: IsLocked,
): Promise<{ chosen: Identity[]; notices: string[] }> {
  if (names.length === 0) {
    const chosen = await requireAll(upstream, isLocked);
    return { chosen, notices: [...(await passedOver(upstream, isLocked)), ...(await nestedInRoot(upstream, chosen))] };
  }
  const chosen = new Map<string, Identity>();
  const notices: string[] = [];
  for (const name of names) {
    const choices = await upstream.skills.meantBy(name, isLocked);
    if (choices.length === 0) throw await notFound(upstream, name, isLocked);
    const skill = choices.length === 1 ? choices[0] : settle(upstream, name, choices, isLocked);
    chosen.set(skill.location, skill);
    const others = choices.filter((each) => each !== skill).map((each) => uniqueName(each, choices));
    if (others.length > 0)
      notices.push(`"${name}" is ${uniqueName(skill, choices)}. Others of that name: ${someOf(others)}.`);
  }
  return { chosen: [...chosen.values()], notices };
}

/**
 * Picks one of several skills with the typed name: the one with the plain id. Between plugins, that id goes by
 * alphabetical order alone, so the user must choose.
 */
function settle({ name: source }: Upstream, name: string, choices: Identity[], isLocked: IsLocked): Identity {
  const locked = choices.filter(({ location }) => isLocked(location));
  if (locked.length === 1) return locked[0];
  const plugins = new Set(
    choices.flatMap(({ plugin, location }) => plugin?.name ?? /^(.+)\/skills\//.exec(location)?.[1] ?? []),
  );
  const holder = choices.find(({ id }) => !id.includes('/'));
  if (holder && plugins.size < 2) return holder;
  throw new SkillwayError('ambiguous-name', `${source} has ${choices.length} skills named "${name}".`, {
    hint: `Name one of them: ${someOf(choices.map((skill) => uniqueName(skill, choices)))}.`,
  });
}

async function requireAll(upstream: Upstream, isLocked: IsLocked): Promise<Identity[]> {
  const all = await upstream.skills.all(isLocked);
  if (all.length > 0) return all;
  const hint =
    hintOf((await upstream.skills.faults())[0]) ?? ((await passedOver(upstream, isLocked)).join(' ') || undefined);
  throw new SkillwayError('no-skills', `${upstream.name} has no skills to install.`, { hint });
}

async function notFound(upstream: Upstream, name: string, isLocked: IsLocked): Promise<SkillwayError> {
  const { skills } = upstream;
  const plugin = skills.remotePlugins.find((each) => each.name === name.split(':')[0]);
  const hint = plugin
    ? `The plugin "${plugin.name}" lives elsewhere${plugin.source ? `: run "skillway add ${plugin.source}"` : ''}.`
    : (hintOf(await skills.faultOf(name)) ??
      (await pluginHint(upstream, name)) ??
      nearestOf(
        name,
        (await requireAll(upstream, isLocked)).map(({ id }) => id),
      ) ??
      ['"skillway list --from SOURCE" shows its skills.', ...skills.warnings.map(hintOf)].join('\n'));
  return new SkillwayError('skill-not-found', `${upstream.name} has no skill ${JSON.stringify(name)} that loads.`, {
    hint,
  });
}

async function pluginHint({ skills }: Upstream, name: string): Promise<string | undefined> {
  const inPlugin = (await skills.every()).filter(({ plugin }) => plugin?.name === name);
  const names = inPlugin.map(({ id }) => `${name}:${posix.basename(id)}`).sort();
  return names.length > 0 ? `That is a plugin. Its skills are ${someOf(names)}.` : undefined;
}

/** `plugin:skill` if that distinguishes the skill from the others, and otherwise its path. */
function uniqueName(skill: Identity, among: Identity[]): string {
  const isAlone = among.every((other) => other === skill || other.plugin?.name !== skill.plugin?.name);
  return skill.plugin && isAlone ? `${skill.plugin.name}:${posix.basename(skill.id)}` : pathNameOf(skill.location);
}

/** A skill's path as `add` takes it. */
export function pathNameOf(location: string): string {
  return `./${folderNameOf({ location }) && isMainFile(posix.basename(location)) ? posix.dirname(location) : location}`;
}

/** Sentences that say which skills are left out when a whole source is added. */
async function passedOver({ skills }: Upstream, isLocked: IsLocked): Promise<string[]> {
  const every = (await skills.every()).filter(({ location }) => !isLocked(location));
  const originals = every.filter(({ copyOf }) => !copyOf);
  const kinds: [string, Identity[], string][] = [
    ['marked as internal', originals.filter(({ isInternal }) => isInternal), ' Name one to install it.'],
    ['test fixtures', originals.filter((skill) => !skill.isInternal && isFixture(skill)), ' Name one to install it.'],
    ['copies of other skills, or builds of them for one host', every.filter(({ copyOf }) => copyOf), ''],
  ];
  return [
    ...kinds.flatMap(([kind, group, advice]) =>
      group.length > 0
        ? `Left out, as they are ${kind}: ${someOf(group.map(({ location }) => pathNameOf(location)))}.${advice}`
        : [],
    ),
    ...skills.warnings.map((warning) => hintOf(warning)!),
  ];
}

/** Skills in a root skill's other folders are its supporting files, which is easy to miss in a whole repository. */
async function nestedInRoot(upstream: Upstream, chosen: Identity[]): Promise<string[]> {
  const root = chosen.find(({ location }) => isMainFile(location));
  const listing = root && (await upstream.list(root.location).catch(() => undefined));
  const nested = [...(listing?.files.keys() ?? [])].filter(
    (path) =>
      path.includes('/') &&
      isMainFile(posix.basename(path)) &&
      !upstream.skills.has(path) &&
      !path.startsWith('skills/'),
  );
  if (nested.length === 0) return [];
  return [
    `These come as supporting files of "${root!.id}", not as skills: ${someOf(nested)}. To install one as a skill, name its folder as the source.`,
  ];
}
