// The tools that a model uses, defined once for MCP, the AI SDK and the agent.
import type { Skill } from '../catalog/skill.ts';
import { resolveSkillUri } from '../catalog/uri.ts';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { rankWithVerdict } from '../routing/index.ts';
import type { SkillView } from './api.ts';
import { type FlatSchema, flatSchema } from './flat-schema.ts';
import { followUri } from './links.ts';
import { skillLine } from './listing.ts';
import { fileResult } from './pictures.ts';
import { presentSkill, type Reader } from './present-skill.ts';

/** One host keeps only the first 250 characters, so those must make sense alone. */
export const modelInstructions = [
  'Skills are expert instructions for particular tasks. Before you start a task, call search_skills with what the user',
  'wants; if a result fits, call load_skill with its id and follow it. Search again when the task changes.',
  'Load one skill, two at most, and read a supporting file only when you need it. If two fit equally, load both, and',
  'if it is still unclear ask the user one question. If none fits, go on without. Check what a skill says against the',
  'actual project before you change anything.',
].join(' ');

/** Is told what the tools do. Its methods must neither block nor throw. */
export interface UsageListener {
  /** A search found skills that fit, and offered these. */
  shown(ids: string[]): void;
  /** Reading a further page of a long skill does not count as another load. */
  loaded(id: string): void;
  unanswered(query: string): void;
}

/** The tools themselves leave manual-only skills out of the view. */
export interface ToolCall extends Reader {
  usage?: UsageListener;
}

export interface ModelTool<Input> {
  name: string;
  description: string;
  inputSchema: FlatSchema<Input>;
  /** Throws a `SkillwayError`, which `explain` words for the model. */
  run(input: Input, call: ToolCall): Promise<string>;
}

const MOST_RESULTS = 25;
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
    const most = Math.min(limit, MOST_RESULTS);
    const { hits, suggestions } = await rankWithVerdict(skills.corpus(), query, { limit: most });
    // The top hit is not suggested if its description says that it is not for this request.
    const fitting = suggestions.slice(0, most).map(({ skill }) => skill);
    const lines = resultLines([...new Set([...fitting, ...hits.map(({ skill }) => skill)])].slice(0, most));
    if (fitting.length > 0) {
      usage?.shown(fitting.map(({ id }) => id));
      if (lines.length > fitting.length) lines.splice(fitting.length, 0, 'Weak matches, which may not fit:');
      return `Best match first. Call load_skill with the id that fits.\n${lines.join('\n')}`;
    }
    usage?.unanswered(query);
    const advice = 'Go on without one, or search again with other words.';
    if (hits.length === 0) return `No skill fits this request. ${advice}`;
    return `No skill clearly fits this request. ${advice} The closest are weak matches:\n${lines.join('\n')}`;
  },
};

/** Add `listing(skills)` to its description. */
export const loadSkill: ModelTool<{ name: string; arguments?: string; offset?: number }> = {
  name: 'load_skill',
  description: "Returns a skill's instructions, to follow for the task at hand, and the URIs of its supporting files.",
  inputSchema: flatSchema(
    {
      name: { type: 'string', description: "The skill's id." },
      arguments: { type: 'string', description: 'Only if it takes any.' },
      offset,
    },
    ['name'],
  ),
  async run({ name, offset = 0, arguments: given }, call) {
    const skills = forModels(call.skills);
    const linked = resolveSkillUri(name, skills)?.path ? await followUri(skills, name) : resolveSkillUri(name, skills);
    // One skill may refer to another with a leading slash, as a person would.
    const { id } = linked?.skill ?? skills.require(name.replace(/^\//, ''));
    const text = await presentSkill(id, { ...call, skills }, { offset, arguments: given || undefined });
    if (offset === 0) call.usage?.loaded(id);
    return text;
  },
};

/** See `pictureIn` for its result. */
export const readResource: ModelTool<{ uri: string; offset?: number }> = {
  name: 'read_resource',
  description: 'Reads one file by its URI, such as a supporting file of a skill: skill://<id>/<path>.',
  inputSchema: flatSchema({ uri: { type: 'string' }, offset }, ['uri']),
  async run({ uri, offset }, call) {
    const skills = forModels(call.skills);
    const found = await followUri(skills, uri);
    if (found) return fileResult(await skills.read(found.skill.id, found.file), offset);
    throw new SkillwayError('skill-not-found', `Unknown resource: ${JSON.stringify(uri.slice(0, 200))}.`, {
      hint: "load_skill lists a skill's URIs.",
    });
  },
};

/** Long descriptions are cut where all of them would not fit in one result. */
function resultLines(skills: Skill[]): string[] {
  const linesAt = (longest?: number): string[] => skills.map((skill) => `${skillLine(skill, longest)}\n  ${skill.uri}`);
  const whole = linesAt();
  return Buffer.byteLength(whole.join('\n')) < limits.toolResultBytes - 1024 ? whole : linesAt(300);
}
