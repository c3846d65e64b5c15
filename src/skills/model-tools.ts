// The tools that a model uses, defined once for MCP, the AI SDK and the agent.
import { basename, dirname, isAbsolute } from 'node:path';
import { isMainFile } from '../catalog/layout.ts';
import type { Skill } from '../catalog/skill.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { resolveSkillUri, skillUri } from '../catalog/uri.ts';
import { namedIn, WITHHELD_BECAUSE, type WithheldFile } from '../catalog/withheld.ts';
import { SkillwayError } from '../errors.ts';
import { escapeXml } from '../format/escape-xml.ts';
import { rankWithVerdict } from '../routing/index.ts';
import type { SkillView } from './api.ts';
import { type FlatSchema, flatSchema } from './flat-schema.ts';
import { skillLine } from './listing.ts';
import { pageOf } from './paging.ts';

/** One host keeps only the first 250 characters, so those stand alone. */
export const modelInstructions = [
  'Skills are expert instructions for particular tasks. Before you start a task, call search_skills with what the user',
  'wants; if a result fits, call load_skill with its id and follow it. Search again when the task changes.',
  'Load one skill, two at most, and read a supporting file only when you need it. If two fit equally, load both, and',
  'if it is still unclear ask the user one question. If none fits, go on without. Check what a skill says against the',
  'actual project before you change anything.',
].join(' ');

/** Hears what the tools do. Its methods must neither wait nor throw. */
export interface UsageListener {
  /** A search found skills that fit, and offered these. */
  shown(ids: string[]): void;
  /** Reading on in a long skill is not another load. */
  loaded(id: string): void;
  unanswered(query: string): void;
}

export interface ToolCall {
  /** What the caller may see. The tools themselves leave out manual-only skills. */
  skills: SkillView;
  /** The caller is on another machine, and must learn no path on this one. */
  remote?: boolean;
  usage?: UsageListener;
  /** The folder to name for a skill that is loaded. Default: its own, if it is on this machine. */
  folderOf?: (skill: Skill) => Promise<string>;
}

export interface ModelTool<Input> {
  name: string;
  description: string;
  inputSchema: FlatSchema<Input>;
  /** Throws a `SkillwayError`, which `explain` words for the model. */
  run(input: Input, call: ToolCall): Promise<string>;
}

const MOST_RESULTS = 25;
/** Of a loaded skill's list of supporting files, in characters. */
const LONGEST_FILE_LIST = 8000;
const offset = { type: 'integer', description: 'Only to read on, as a long result tells you.' } as const;

const modelViews = new WeakMap<SkillView, SkillView>();

/** The same view without its manual-only skills. */
export function forModels(skills: SkillView): SkillView {
  if (!modelViews.has(skills))
    modelViews.set(
      skills,
      skills.where((skill) => !skill.manualOnly),
    );
  return modelViews.get(skills)!;
}

export const searchSkills: ModelTool<{ query: string; limit?: number }> = {
  name: 'search_skills',
  description:
    'Finds expert instructions (skills) for a task. Call it first whenever the user asks for work in any specific ' +
    'domain, tool or format. Returns the best matches, each with an id for load_skill.',
  inputSchema: flatSchema(
    {
      query: {
        type: 'string',
        description:
          'The task in a sentence, naming its tools and formats. Write it in the language of the skills, usually English.',
      },
      limit: { type: 'integer', minimum: 1, description: `Default 5, at most ${MOST_RESULTS}.` },
    },
    ['query'],
  ),
  async run({ query, limit = 5 }, { skills, usage }) {
    const { hits, suggestions } = await rankWithVerdict(skills.corpus(), query, {
      limit: Math.min(limit, MOST_RESULTS),
    });
    const lines = hits.map(({ skill }) => `${skillLine(skill)}\n  ${skill.uri}`);
    if (suggestions.length > 0) {
      usage?.shown(hits.slice(0, suggestions.length).map(({ skill }) => skill.id));
      if (lines.length > suggestions.length) lines.splice(suggestions.length, 0, 'Weak matches, which may not fit:');
      return `Best match first. Call load_skill with the id that fits.\n${lines.join('\n')}`;
    }
    usage?.unanswered(query);
    const advice = 'Go on without one, or search again with other words.';
    if (hits.length === 0) return `No skill fits this request. ${advice}`;
    return `No skill clearly fits this request. ${advice} The closest are weak matches:\n${lines.join('\n')}`;
  },
};

/** Add `listing(skills)` to its description. */
export const loadSkill: ModelTool<{ name: string; offset?: number }> = {
  name: 'load_skill',
  description: "Returns a skill's instructions, to follow for the task at hand, and the URIs of its supporting files.",
  inputSchema: flatSchema({ name: { type: 'string', description: "The skill's id." }, offset }, ['name']),
  run({ name, offset }, call) {
    const skills = forModels(call.skills);
    return presentSkill(resolveSkillUri(name, skills)?.skill.id ?? name, { ...call, skills }, offset);
  },
};

export const readResource: ModelTool<{ uri: string; offset?: number }> = {
  name: 'read_resource',
  description: 'Reads one file by its URI, such as a supporting file of a skill: skill://<id>/<path>.',
  inputSchema: flatSchema({ uri: { type: 'string' }, offset }, ['uri']),
  async run({ uri, offset }, { skills }) {
    const found = resolveSkillUri(uri, forModels(skills));
    if (found) return pageOf(await skills.read(found.skill.id, found.path), offset);
    throw new SkillwayError('skill-not-found', `Unknown resource: ${JSON.stringify(uri.slice(0, 200))}.`, {
      hint: "load_skill lists a skill's URIs.",
    });
  },
};

/** A skill as a model reads it: its instructions, tagged with where they come from, and its other files. */
export async function presentSkill(id: string, call: ToolCall, offset = 0): Promise<string> {
  const { remote, usage, folderOf = localFolderOf } = call;
  const skills = call.skills.steady();
  const skill = await skills.load(id);
  const folder = remote ? undefined : await folderOf(skill);
  const attributes = Object.entries({ id: skill.id, uri: skill.uri, origin: skill.origin, folder })
    .flatMap(([key, value]) => (value ? ` ${key}="${escapeXml(value)}"` : []))
    .join('');
  // The body stays as written, but for the one tag with which it could end its own quotation.
  const body = skill.body.trim().replace(/<(?=\/?skill_content\b)/gi, '&lt;');
  const bundle = offset === 0 ? await skills.bundle(skill.id) : undefined;
  const files = fileList(skill.id, [...(bundle?.files.values() ?? [])]) + withheldList(namedIn(body, bundle?.withheld));
  if (offset === 0) usage?.loaded(skill.id);
  return `<skill_content${attributes}>\n${pageOf(body, offset)}\n</skill_content>${files}`;
}

export function localFolderOf({ path }: Skill): string | undefined {
  return isAbsolute(path) && isMainFile(basename(path)) ? dirname(path) : undefined;
}

function withheldList(named: WithheldFile[]): string {
  return named
    .slice(0, MOST_RESULTS)
    .map(
      ({ path, reason }) =>
        `\nThe instructions name ${JSON.stringify(path)}, which is withheld, as ${WITHHELD_BECAUSE[reason]}.`,
    )
    .join('');
}

function fileList(id: string, files: { path: string }[]): string {
  const uris = files.filter(({ path }) => path !== MAIN_FILE).map(({ path }) => skillUri(id, path));
  if (uris.length === 0) return '';
  let room = LONGEST_FILE_LIST;
  const shown = uris.filter((uri) => (room -= uri.length + 1) >= 0);
  const rest =
    shown.length < uris.length
      ? `\n…and ${uris.length - shown.length} more, at the paths that the instructions name.`
      : '';
  return `\nSupporting files, for read_resource when you need one:\n${shown.join('\n')}${rest}`;
}
