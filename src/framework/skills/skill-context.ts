import { SkillContextNotImplementedError } from '../errors.ts';
import { ExecutionContextBase } from '../execution-context-base.ts';
import { type ContextInit, metadataFor, suppliedInit } from '../execution.ts';
import type { SkillContent, SkillToolRef } from './content.ts';
import { type SkillMetadata, toolRefsOf } from './metadata.ts';

/** The server reads only the decorator's options, and never constructs one. Overrides are for your own calls. */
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
