import * as z from 'zod';
import { isExcludedPath } from '../../catalog/exclusions.ts';
import { slugOf } from '../../catalog/ids.ts';
import { exceedsBytes } from '../../format/read-frontmatter.ts';
import { excess, MAX_COMPATIBILITY_LENGTH, MAX_DESCRIPTION_LENGTH } from '../../format/specification.ts';
import { isMapping } from '../../format/yaml.ts';
import { formatBytes, limits } from '../../limits.ts';
import type { ToolDefinition } from '../../server/definitions.ts';
import { aText, checkOptions, type Class, declarationOf, namedList, unsupported } from '../declaration.ts';
import type { ToolMetadata } from '../tools/metadata.ts';
import type { SkillContent, SkillToolRef } from './content.ts';
import { TOOL_VALIDATIONS, type ToolValidation } from './validation-report.ts';

/** A `file` is relative to the file that declares the skill, else to the working directory. */
export type InstructionSource = string | { file: string } | { url: string; timeout?: number };

type ToolItself = string | Class | ToolDefinition;

export type SkillToolInput = ToolItself | SkillToolRef | ({ tool: ToolItself } & Omit<SkillToolRef, 'name'>);

type Worked = 'id' | 'instructions' | 'tools' | 'resolvedReferences' | 'resolvedExamples';

export interface SkillMetadata extends Omit<SkillContent, Worked> {
  /** The skill's id in the catalog. Default: the name. */
  id?: string;
  instructions: InstructionSource;
  tools?: readonly SkillToolInput[];
  /** Words that should bring the skill up in a search. */
  tags?: readonly string[];
  /** A sort key of `listSkills`. Default: 0. */
  priority?: number;
  /** Leaves the skill out of lists and search. Whoever knows its id can still load it. */
  hideFromDiscovery?: boolean;
  /** `mcp` keeps the skill out of the web catalog, and `http` from MCP clients. Default: `both`. */
  visibility?: 'mcp' | 'http' | 'both';
  /** Default: the server's `skillsConfig.validation`. */
  toolValidation?: ToolValidation;
}

export interface SkillDeclaration {
  kind: 'skill';
  metadata: SkillMetadata;
  /** The folder of the file that declares the skill. */
  baseDir: string | undefined;
  /** Of a registered skill: documents that come with it, and not from a folder. */
  documents?: SkillDocuments;
}

export type SkillDocuments = Pick<SkillContent, 'resolvedReferences' | 'resolvedExamples'>;

/** Undefined for what is no tool. */
function toolNameOf(tool: unknown): string | undefined {
  if (typeof tool === 'string') return tool;
  if (isMapping(tool) && 'handler' in tool) return String(tool.name);
  return declarationOf<{ kind: 'tool'; metadata: ToolMetadata }>(tool, 'tool')?.metadata.name;
}

function toolRefOf(input: unknown): unknown {
  const name = toolNameOf(input);
  if (name !== undefined) return { name };
  if (!isMapping(input) || !('tool' in input)) return input;
  const { tool, ...rest } = input;
  return { name: toolNameOf(tool), ...rest };
}

export function toolRefsOf({ tools = [] }: SkillMetadata): SkillToolRef[] {
  return tools.map((input) => {
    const ref = toolRefOf(input) as SkillToolRef;
    return { ...ref, required: ref.required ?? true };
  });
}

const aSlug = z
  .string()
  .refine((name) => slugOf(name) === name, 'must be up to 64 lowercase letters, digits and single inner hyphens');
const textUpTo = (limit: number) => aText.refine((text) => !excess(text, limit), `must be ${limit} characters at most`);
const aJsonObject = z.record(z.string(), z.json().optional());

const aToolRef = z.strictObject(
  { name: aText, purpose: z.string().optional(), required: z.boolean().optional() },
  { error: ({ code }) => (code === 'invalid_type' ? 'must be a name, a tool, or { name, purpose, required }' : null) },
);

const skillOptions = z
  .strictObject({
    id: aSlug,
    tools: namedList(z.preprocess(toolRefOf, aToolRef)),
    parameters: namedList(
      z.strictObject({
        name: aText,
        description: z.string().optional(),
        required: z.boolean().optional(),
        type: z.enum(['string', 'number', 'boolean', 'object', 'array']).optional(),
        default: z.json().optional(),
      }),
    ),
    examples: z.array(
      z.strictObject({ scenario: aText, parameters: aJsonObject.optional(), expectedOutcome: z.string().optional() }),
    ),
    tags: z.array(aText),
    priority: z.number(),
    category: aText,
    rating: z.number().min(0).max(5),
    hideFromDiscovery: z.boolean(),
    visibility: z.enum(['mcp', 'http', 'both']),
    toolValidation: z.enum(TOOL_VALIDATIONS),
    license: aText,
    compatibility: textUpTo(MAX_COMPATIBILITY_LENGTH),
    specMetadata: z.record(z.string(), z.string()),
    allowedTools: z.string(),
    resources: z.strictObject({ scripts: aText, references: aText, assets: aText, examples: aText }).partial(),
    actions: z.array(z.looseObject({ actionId: aText, summary: z.string() })),
    bundleVersion: aText,
    skillPath: unsupported('the URI is skill://<id>/SKILL.md'),
  })
  .partial()
  .extend({
    name: aSlug,
    description: textUpTo(MAX_DESCRIPTION_LENGTH),
    instructions: z.union(
      [
        aText.refine(
          (text) => !exceedsBytes(text, limits.mainFileBytes),
          `must be ${formatBytes(limits.mainFileBytes)} at most`,
        ),
        z.strictObject({ file: aText }),
        z.strictObject({ url: z.url({ protocol: /^https?$/ }), timeout: z.int().positive().optional() }),
      ],
      'must be text, { file } or { url } of http or https',
    ),
  });

export function declareSkill(metadata: SkillMetadata, subject: string, baseDir?: string): SkillDeclaration {
  checkOptions(skillOptions, metadata, subject);
  return { kind: 'skill', metadata, baseDir };
}

const aDocument = z.looseObject({
  filename: z.string().refine(isDocumentPath, 'must be a relative path that a skill may serve, such as "api.md"'),
  content: z.string().optional(),
});

export const documentOptions = z
  .object({ resolvedReferences: z.array(aDocument), resolvedExamples: z.array(aDocument) })
  .partial();

function isDocumentPath(path: string): boolean {
  return path.split('/').every((part) => /^(?!\.\.?$)[^\\\p{Cc}]+$/u.test(part)) && !isExcludedPath(path);
}
