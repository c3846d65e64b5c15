import type { SkillContent, SkillToolRef } from './content.ts';
import { readInstructions } from './instructions.ts';
import { type SkillDeclaration, type SkillMetadata, toolRefsOf } from './metadata.ts';
import { ResourceFolders } from './resource-folders.ts';

/**
 * A skill in code, as one server holds it. Its loaded content is cached until `clearCache`, but a failed load is not.
 *
 * @example
 * const instructions = await scope.skills.findByName('plan-a-sail')?.loadInstructions();
 */
export class SkillInstance {
  /** The id. */
  readonly name: string;
  /** `<app>:<name>`. */
  readonly fullName: string;
  readonly metadata: SkillMetadata;
  readonly #declaration: SkillDeclaration;
  #loading: Promise<string> | undefined;
  #content: SkillContent | undefined;

  constructor(declaration: SkillDeclaration, owner: string) {
    this.#declaration = declaration;
    this.metadata = declaration.metadata;
    this.name = this.metadata.id ?? this.metadata.name;
    this.fullName = `${owner}:${this.name}`;
  }

  loadInstructions(): Promise<string> {
    return (this.#loading ??= readInstructions(this.#declaration).catch((error: unknown) => {
      this.#loading = undefined;
      throw error;
    }));
  }

  /** Throws when one of `resources` is no folder. */
  openFolders(): ResourceFolders {
    return new ResourceFolders(this.#declaration);
  }

  async load(): Promise<SkillContent> {
    if (this.#content) return this.#content;
    const folders = this.openFolders();
    const [references, examples] = [await folders.references(), await folders.examples()];
    return (this.#content = {
      ...this.#contentWith(await this.loadInstructions()),
      ...(references && { resolvedReferences: references }),
      ...(examples && { resolvedExamples: examples }),
    });
  }

  /** Undefined while files are still to be read. */
  getContentSync(): SkillContent | undefined {
    const { instructions, resources } = this.metadata;
    return (
      this.#content ?? (typeof instructions === 'string' && !resources ? this.#contentWith(instructions) : undefined)
    );
  }

  clearCache(): void {
    this.#loading = this.#content = undefined;
  }

  getDescription(): string {
    return this.metadata.description;
  }

  getToolRefs(): SkillToolRef[] {
    return toolRefsOf(this.metadata);
  }

  getToolNames(): string[] {
    return this.getToolRefs().map(({ name }) => name);
  }

  getTags(): string[] {
    return [...(this.metadata.tags ?? [])];
  }

  getPriority(): number {
    return this.metadata.priority ?? 0;
  }

  isHidden(): boolean {
    return this.metadata.hideFromDiscovery ?? false;
  }

  getBaseDir(): string | undefined {
    return this.#declaration.baseDir;
  }

  #contentWith(instructions: string): SkillContent {
    const {
      tags: _,
      priority: _p,
      hideFromDiscovery: _h,
      visibility: _v,
      toolValidation: _t,
      ...content
    } = this.metadata;
    return { ...content, ...this.#declaration.documents, id: this.name, instructions, tools: this.getToolRefs() };
  }
}
