import { SkillContextNotImplementedError } from '../errors.ts';
import { ExecutionContextBase } from '../execution-context-base.ts';
import { type ContextInit, metadataFor, suppliedInit } from '../execution.ts';
import type { SkillContent, SkillToolRef } from './content.ts';
import { type SkillMetadata, toolRefsOf } from './metadata.ts';

/**
 * The base class of a `@Skill`. The server reads only the decorator's options and never constructs the class, so an
 * override affects only your own calls.
 *
 * @example
 * ```ts
 * @Skill({ name: 'plan-a-sail', description: 'Plans a sail.', instructions: 'Check the tides.', tools: ['tides'] })
 * class PlanASail extends SkillContext {}
 * new PlanASail().getToolNames(); // ['tides']
 * ```
 */
export abstract class SkillContext extends ExecutionContextBase<SkillContent> {
  readonly metadata: SkillMetadata;

  constructor(init: ContextInit<SkillMetadata> = suppliedInit()) {
    super(init);
    this.metadata = metadataFor(new.target, 'skill', init);
  }

  get skillName(): string {
    return this.metadata.name;
  }

  get skillId(): string {
    return this.metadata.id ?? this.metadata.name;
  }

  /** Rejects with `SkillContextNotImplementedError` unless it is overridden. */
  async loadInstructions(): Promise<string> {
    throw new SkillContextNotImplementedError(this.skillName, 'loadInstructions');
  }

  /** Rejects with `SkillContextNotImplementedError` unless it is overridden. */
  async build(): Promise<SkillContent> {
    throw new SkillContextNotImplementedError(this.skillName, 'build');
  }

  getToolRefs(): SkillToolRef[] {
    return toolRefsOf(this.metadata);
  }

  getToolNames(): string[] {
    return this.getToolRefs().map(({ name }) => name);
  }
}
