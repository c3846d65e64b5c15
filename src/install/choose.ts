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

/** The named skills, or else all that the source offers. */
export async function choose(upstream: Upstream, names: readonly string[], isLocked: IsLocked): Promise<Identity[]> {
  if (names.length === 0) return requireAll(upstream, isLocked);
  const chosen = new Map<string, Identity>();
  for (const name of names) {
    const skill = await chooseOne(upstream, name, isLocked);
    chosen.set(skill.location, skill);
  }
  return [...chosen.values()];
}

async function requireAll(upstream: Upstream, isLocked: IsLocked): Promise<Identity[]> {
  const all = await upstream.skills.all(isLocked);
  if (all.length > 0) return all;
  const hint = hintOf((await upstream.skills.faults())[0]) ?? ((await passedOver(upstream)).join(' ') || undefined);
  throw new SkillwayError('no-skills', `${upstream.name} has no skills to install.`, { hint });
}

async function chooseOne(upstream: Upstream, name: string, isLocked: IsLocked): Promise<Identity> {
  const { skills } = upstream;
  const choices = await skills.meantBy(name, isLocked);
  const locked = choices.filter(({ location }) => isLocked(location));
  if (choices.length === 1 || locked.length === 1) return locked[0] ?? choices[0];
  if (choices.length > 1) {
    throw new SkillwayError('ambiguous-skill', `${upstream.name} has ${choices.length} skills named "${name}".`, {
      hint: `Name one of them: ${someOf(choices.map((skill) => uniqueName(skill, choices)))}.`,
    });
  }
  const plugin = skills.remotePlugins.find((each) => each.name === name.split(':')[0]);
  const hint = plugin
    ? `The plugin "${plugin.name}" lives elsewhere${plugin.source ? `: run "skillway add ${plugin.source}"` : ''}.`
    : (hintOf(await skills.faultOf(name)) ??
      nearestOf(
        name,
        (await requireAll(upstream, isLocked)).map(({ id }) => id),
      ) ??
      ['"skillway list --from SOURCE" shows its skills.', ...skills.warnings.map(hintOf)].join(' '));
  throw new SkillwayError('skill-not-found', `${upstream.name} has no skill ${JSON.stringify(name)} that loads.`, {
    hint,
  });
}

/** `plugin:skill` where that tells the skill from the others, and else its path. */
function uniqueName(skill: Identity, among: Identity[]): string {
  const isAlone = among.every((other) => other === skill || other.plugin?.name !== skill.plugin?.name);
  return skill.plugin && isAlone ? `${skill.plugin.name}:${posix.basename(skill.id)}` : pathNameOf(skill.location);
}

/** A skill's path as `add` takes it. */
export function pathNameOf(location: string): string {
  return `./${folderNameOf({ location }) && isMainFile(posix.basename(location)) ? posix.dirname(location) : location}`;
}

/** What adding all of a source leaves out, as sentences. */
export async function passedOver({ skills }: Upstream): Promise<string[]> {
  const every = await skills.every();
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
export async function nestedInRoot(upstream: Upstream, chosen: Identity[]): Promise<string[]> {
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
