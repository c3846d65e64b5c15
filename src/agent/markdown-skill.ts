import { readFile, stat } from 'node:fs/promises';
import { basename, parse, resolve } from 'node:path';
import { slugOf } from '../catalog/ids.ts';
import { folderNameOf, isMainFile } from '../catalog/layout.ts';
import { checkFileSize } from '../catalog/refusals.ts';
import { isHiddenFromAgents } from '../catalog/visibility.ts';
import type { ErrorCode } from '../error-codes.ts';
import { SkillwayError } from '../errors.ts';
import { readSkill } from '../format/read-skill.ts';
import { openSkills } from '../skills/open-skills.ts';
import { AgentSkill, type Preparation } from './agent-skill.ts';
import { definitionOf, type SkillHeader } from './header.ts';
import type { LLM } from './llm/llm.ts';
import type { SkillContext } from './skill.ts';
import { filledInstructions, type SkillLocation, withSupportingFiles } from './supporting-files.ts';

/**
 * A SKILL.md held in memory. Its frontmatter is used for routing, and its body is the system prompt.
 *
 * @example
 * const tides = await MarkdownSkill.fromFile('./skills/tides/SKILL.md');
 * const runner = new SkillRunner({ llm, skills: [tides] });
 */
export class MarkdownSkill extends AgentSkill {
  declare readonly systemPrompt: string;
  readonly frontmatter: Record<string, unknown>;
  readonly filePath: string | undefined;
  readonly manualOnly: boolean;
  /** The catalog that holds its files, when it came from disk. */
  readonly home: SkillLocation | undefined;

  /** A missing name comes from the file's place, else from the first heading, as does a missing description. */
  static fromSource(source: string, filePath?: string): MarkdownSkill {
    const { header, body } = read(source, filePath);
    return new MarkdownSkill(header, body, filePath);
  }

  /** Takes a file of any name. A SKILL.md can also read the files beside it. */
  static async fromFile(path: string): Promise<MarkdownSkill> {
    const filePath = resolve(path);
    checkFileSize(filePath, (await stat(filePath)).size);
    const { header, body } = read(await readFile(filePath), filePath);
    if (!isMainFile(basename(filePath))) return new MarkdownSkill(header, body, filePath);
    const catalog = await openSkills(filePath, { cache: false });
    await catalog.close();
    const [skill] = catalog.list();
    const { name, description, frontmatter, metadata, manualOnly } = header;
    const own = { name, description, frontmatter, metadata, manualOnly: skill?.manualOnly ?? manualOnly };
    return new MarkdownSkill(own, body, filePath, skill && { catalog, id: skill.id });
  }

  constructor(header: SkillHeader, body: string, filePath?: string, home?: SkillLocation) {
    super({ ...definitionOf(header), systemPrompt: body.trim() });
    this.frontmatter = header.frontmatter;
    this.filePath = filePath;
    this.manualOnly = header.manualOnly && !isHiddenFromAgents(header);
    this.home = home;
  }

  protected override async prepare(llm: LLM, context: SkillContext): Promise<Preparation> {
    const withFiles = this.home && (await withSupportingFiles(this.home, llm, context));
    if (withFiles) return withFiles;
    const { system, tools } = await super.prepare(llm, context);
    return { system: filledInstructions({ frontmatter: this.frontmatter, body: system }, context), tools };
  }
}

/**
 * The caller named this file as a skill, so a missing name or description is filled in, where a catalog would refuse
 * it.
 */
function read(source: string | Uint8Array, filePath: string | undefined): { header: SkillHeader; body: string } {
  const place = filePath && (folderNameOf({ location: filePath }) ?? parse(filePath).name);
  const first = readSkill(source, { folder: place });
  if (first.header) return { header: first.header, body: first.body };

  const { text, fences, body, repaired } = first;
  const heading = /^# +(\S.*)/m.exec(body)?.[1].trim();
  const folder = place || (heading && (slugOf(heading) ?? heading));
  const filled = heading ?? repaired?.fields.name ?? folder;
  const line = repaired?.fields.description === undefined && filled ? `description: ${JSON.stringify(filled)}\n` : '';
  const completed = fences ? text.slice(0, fences.end) + line + text.slice(fences.end) : `---\n${line}---\n${text}`;
  const errors = first.faults.filter(({ severity }) => severity === 'error');
  const canFill = body.trim() !== '' && errors.every(({ code }) => code.startsWith('missing-'));
  const header = canFill ? readSkill(completed, { folder }).header : undefined;
  if (header) return { header, body };

  const [{ code, message, hint, line: at }] = errors;
  throw new SkillwayError(code as ErrorCode, `Line ${at}: ${message}`, { hint });
}
