// Skills from sources of the caller's own, for a browser. With Node, `openSkills` does this and much more.
import { explain } from '../../errors.ts';
import { extractBody, findSkillMdFile, readSkillProperties } from './parse.ts';
import { toDisclosureInstructions, toDisclosurePrompt } from './prompts.ts';
import {
  handleSkillRead,
  type ReadToolSchema,
  type SkillReadArgs,
  type SkillReadError,
  type SkillReadResult,
  toReadToolSchema,
} from './read-tool.ts';
import { extractResourceLinks } from './resource-links.ts';
import type { ResolvedSkill, SkillFile, SkillResource } from './types.ts';

/** A skill as a source lists it, before it is loaded. */
export interface SkillDescriptor {
  name: string;
  description: string;
  location?: string;
  /** What the model may ask the read tool for. */
  resources?: readonly (string | { name: string; path?: string })[];
}

export interface SkillSource {
  id: string;
  /** Differs whenever the source's skills do. */
  fingerprint: string;
  list(): Promise<readonly SkillDescriptor[]>;
  load(name: string): Promise<ResolvedSkill | null>;
  /** For a resource that `load` leaves out. */
  readResource?(name: string, path: string): Promise<SkillResource | string | null>;
  refresh?(): Promise<unknown>;
}

export interface SkillRegistrySnapshot {
  readonly skills: readonly SkillDescriptor[];
  /** Sources that failed, and skills whose name an earlier one has. */
  readonly warnings: readonly string[];
  readonly fingerprint: string;
}

export interface SkillRegistry extends Omit<SkillRegistrySnapshot, 'skills'> {
  /** Asks the sources again. */
  refresh(): Promise<void>;
  snapshot(): SkillRegistrySnapshot;
  /** How to use the read tool, and the list of skills. Null when there is no skill. */
  systemPrompt(): string | null;
  readTool(): ReadToolSchema;
  loadSkill(name: string): Promise<ResolvedSkill | null>;
  /** Answers a call of the read tool. It rejects only if the skill's source does. */
  read(args: SkillReadArgs): Promise<SkillReadResult | SkillReadError>;
}

/**
 * A source of one skill, for `createSkillRegistry`. The skill's resources are the files that its body refers to.
 * If the skill is invalid, the source's `list` fails.
 *
 * @example
 * const source = skillSourceFromEntries([
 *   { name: 'SKILL.md', content: text },
 *   { name: 'ports.md', content: 'Brest, Dover' },
 * ]);
 */
export function skillSourceFromEntries(
  entries: Iterable<SkillFile>,
  { id = 'entries', fingerprint, location }: { id?: string; fingerprint?: string; location?: string } = {},
): SkillSource {
  const files = [...entries];
  const contents = new Map(files.map(({ name, content }) => [name.replace(/^\.\//, ''), content]));
  let resolved: ResolvedSkill | undefined;

  function skill(): ResolvedSkill {
    if (resolved) return resolved;
    const properties = readSkillProperties(files, { location });
    const body = extractBody(findSkillMdFile(files)!.content);
    const resources = extractResourceLinks(body)
      .filter(({ path }) => contents.has(path))
      .map((link) => ({ ...link, content: contents.get(link.path)! }));
    return (resolved = { ...properties, body, resources, ...(location && { location }) });
  }
  const load = async (name: string) => (name === skill().name ? skill() : null);

  return {
    id,
    fingerprint: fingerprint ?? `${id}:${checksum(JSON.stringify([...contents]))}`,
    async list() {
      const { name, description, resources } = skill();
      return [{ name, description, ...(location && { location }), resources: resources.map((each) => each.name) }];
    },
    load,
    readResource: async (name, path) => (await load(name))?.resources.find((each) => each.path === path) ?? null,
  };
}

/**
 * Combines sources of skills behind one prompt and one read tool. If skills share a name, the first wins.
 * A source that fails becomes a warning.
 *
 * @example
 * const registry = await createSkillRegistry([skillSourceFromEntries([{ name: 'SKILL.md', content: text }])]);
 * console.log(registry.systemPrompt(), await registry.read({ name: 'tides' }));
 */
export async function createSkillRegistry(sources: readonly SkillSource[]): Promise<SkillRegistry> {
  let state = await gather(sources, false);
  const sourceOf = (name: string) => state.owners.get(name);
  const loadSkill = async (name: string) => (await sourceOf(name)?.load(name)) ?? null;

  return {
    get warnings() {
      return state.snapshot.warnings;
    },
    get fingerprint() {
      return state.snapshot.fingerprint;
    },
    async refresh() {
      state = await gather(sources, true);
    },
    snapshot: () => state.snapshot,
    systemPrompt() {
      const entries = state.snapshot.skills.map(({ resources, ...skill }) => ({
        ...skill,
        resources: resources?.map((each) => (typeof each === 'string' ? each : each.name)),
      }));
      return entries.length > 0 ? `${toDisclosureInstructions()}\n\n${toDisclosurePrompt(entries)}` : null;
    },
    readTool: () => toReadToolSchema(state.snapshot.skills),
    loadSkill,
    async read(args) {
      const skill = await loadSkill(args?.name);
      const result = handleSkillRead(skill ? [skill] : [], args);
      if (result.ok || result.code !== 'RESOURCE_NOT_FOUND') return result;
      const listed = state.snapshot.skills.find(({ name }) => name === args.name)?.resources ?? [];
      const link = listed.filter((each) => typeof each !== 'string').find(({ name }) => name === args.resource);
      const found = await sourceOf(args.name)?.readResource?.(args.name, link?.path ?? args.resource!);
      return found == null ? result : { ok: true, content: typeof found === 'string' ? found : found.content };
    },
  };
}

async function gather(sources: readonly SkillSource[], refresh: boolean) {
  const lists = await Promise.allSettled(
    sources.map(async (source) => {
      if (refresh) await source.refresh?.();
      return source.list();
    }),
  );
  const owners = new Map<string, SkillSource>();
  const skills: SkillDescriptor[] = [];
  const warnings: string[] = [];
  for (const [at, source] of sources.entries()) {
    const list = lists[at];
    if (list.status === 'rejected') warnings.push(`The source "${source.id}" failed: ${explain(list.reason)}`);
    for (const skill of list.status === 'fulfilled' ? list.value : []) {
      const first = owners.get(skill.name);
      if (first) warnings.push(`Duplicate skill "${skill.name}" in "${source.id}": the one in "${first.id}" is used.`);
      else {
        owners.set(skill.name, source);
        skills.push(skill);
      }
    }
  }
  const fingerprint = sources.map((source) => source.fingerprint).join('|');
  return { owners, snapshot: { skills, warnings, fingerprint } };
}

/** 32-bit FNV-1a. A browser's own digests are asynchronous. */
function checksum(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16);
}
