// From a server's declarations to the plain definitions that `createServer` takes.
import type { Definitions, ToolDefinition } from '../server/definitions.ts';
import type { SourceInput } from '../skills/api.ts';
import type { AppDeclaration, Members, ServerMetadata } from './app.ts';
import { type Class, type Declaration, declarationOf } from './declaration.ts';
import type { HandlerDeclaration, AppServices } from './app-services.ts';
import { stderrLogger } from './logger.ts';
import type { PromptDeclaration } from './prompts/prompt-context.ts';
import { Container } from './providers/container.ts';
import { ProviderGraph } from './providers/provider-graph.ts';
import type { RegistryEntry } from './registry.ts';
import type { ResourceDeclaration } from './resources/resource-context.ts';
import { AppRegistry, PromptRegistry, ResourceRegistry, type Scope, ToolRegistry } from './scope.ts';
import { CodeSource } from './skills/code-source.ts';
import type { SkillDeclaration } from './skills/metadata.ts';
import { SkillInstance } from './skills/skill-instance.ts';
import { SkillRegistry } from './skills/skill-registry.ts';
import { enforce, servedTools } from './skills/tool-validation.ts';
import { visibilityOf } from './tools/metadata.ts';
import type { ToolDeclaration } from './tools/tool.ts';

export interface Compiled {
  definitions: Definitions;
  /** Undefined when no skills are served. */
  sources: SourceInput[] | undefined;
  scope: Scope;
  dispose: () => Promise<void>;
}

export interface CompileOptions {
  /** What is served beside the declared skills. */
  sources: readonly SourceInput[];
  /** Resolves when clients can see a change to the skills. */
  publish(): Promise<void>;
}

/** The server, or one of its apps. */
interface Owner {
  name: string;
  members: Members;
  graph: ProviderGraph;
  services: AppServices;
}

/** Checks all that can be known at start, and only then makes the providers. */
export async function compile(metadata: ServerMetadata, options: CompileOptions): Promise<Compiled> {
  const { enabled, validation } = metadata.skillsConfig ?? {};
  const logger = stderrLogger(metadata.logging?.level);
  const container = new Container(logger, () => scope);
  const ownerOf = (name: string, members: Members, above?: ProviderGraph): Owner => {
    const graph = new ProviderGraph(members.providers, above);
    return { name, members, graph, services: container.servicesOf(graph) };
  };
  const root = ownerOf(metadata.info.name, metadata);
  const apps = (metadata.apps ?? []).map((app) => declarationOf<AppDeclaration>(app, 'app')!.metadata);
  const owners = [root, ...apps.map((app) => ownerOf(app.id ?? app.name, app, root.graph))];

  const tools = bindAll<ToolDeclaration>(owners, 'tool');
  const prompts = bindAll<PromptDeclaration>(owners, 'prompt');
  const resources = bindAll<ResourceDeclaration>(owners, 'resource');
  const toolsThatAre = (visibility: string): ToolDefinition[] =>
    tools.flatMap(({ metadata, definition }) => (visibilityOf(metadata) === visibility ? definition : []));
  const definitions: Definitions = {
    tools: toolsThatAre('public'),
    unlistedTools: toolsThatAre('hidden'),
    internalTools: toolsThatAre('internal'),
    prompts: prompts.map(({ definition }) => definition),
    resources: resources.map(({ definition }) => definition),
  };

  const { instances, sources } = skillsOf(enabled === false ? [] : owners);
  sources.push(...options.sources);
  const servesSkills = enabled ?? instances.length + sources.length > 0;
  if (!servesSkills && sources.length > 0) logger.warn('No skills are served, as skillsConfig.enabled is false.');
  const served = servedTools(definitions);
  const publish = servesSkills ? () => options.publish() : undefined;
  const scope: Scope = {
    metadata,
    logger,
    apps: new AppRegistry(
      'app',
      apps.map((app) => ({ name: app.id ?? app.name, fullName: `${root.name}:${app.name}`, metadata: app })),
    ),
    tools: new ToolRegistry('tool', tools),
    prompts: new PromptRegistry('prompt', prompts),
    resources: new ResourceRegistry('resource', resources),
    skills: new SkillRegistry(instances, { tools: served, validation, logger, publish }),
    providers: container.shared(root.graph),
  };

  enforce(await scope.skills.validateAllTools(), logger);
  await requireFiles(instances, validation === 'strict');
  try {
    await container.start(owners.map(({ graph }) => graph));
  } catch (error) {
    await container.close();
    throw error;
  }
  const offered = () => scope.skills.getSkills(true);
  const code = new CodeSource(`code:${root.name}`, offered, served);
  return {
    definitions,
    sources: servesSkills ? [code, ...sources] : undefined,
    scope,
    dispose: () => container.close(),
  };
}

type Bound<Found extends HandlerDeclaration<Declaration['kind'], any, any>> = RegistryEntry<Found['metadata']> & {
  definition: ReturnType<Found['bind']>;
};

/** A plain definition needs nothing of its app, and is its own metadata. */
function bindAll<Found extends ToolDeclaration | PromptDeclaration | ResourceDeclaration>(
  owners: Owner[],
  kind: Found['kind'],
): Bound<Found>[] {
  return owners.flatMap(({ name: owner, members, services }) =>
    (members[`${kind as 'tool' | 'prompt' | 'resource'}s`] ?? []).map((listed) => {
      const declaration = declarationOf<Found>(listed, kind);
      const definition =
        declaration?.bind(services, typeof listed === 'function' ? (listed as Class) : undefined) ?? listed;
      const metadata = declaration?.metadata ?? listed;
      return { name: metadata.name, fullName: `${owner}:${metadata.name}`, metadata, definition } as Bound<Found>;
    }),
  );
}

function skillsOf(owners: Owner[]): { instances: SkillInstance[]; sources: SourceInput[] } {
  const instances: SkillInstance[] = [];
  const sources: SourceInput[] = [];
  for (const { name, members } of owners) {
    for (const listed of members.skills ?? []) {
      const declaration = declarationOf<SkillDeclaration>(listed, 'skill');
      if (declaration) instances.push(new SkillInstance(declaration, name));
      else sources.push(listed as SourceInput);
    }
  }
  return { instances, sources };
}

/**
 * A missing file is the author's mistake, and stops the start. A URL that fails may recover, so only its skill is
 * withheld.
 */
async function requireFiles(skills: SkillInstance[], urlsToo: boolean): Promise<void> {
  const isRemote = ({ metadata: { instructions } }: SkillInstance): boolean =>
    typeof instructions === 'object' && 'url' in instructions;
  for (const skill of skills) {
    skill.openFolders();
    if (!isRemote(skill)) await skill.loadInstructions();
  }
  if (urlsToo) await Promise.all(skills.map((skill) => skill.loadInstructions()));
}
