import type { PromptDefinition } from '../../server/definitions.ts';

export type PromptMetadata = Omit<PromptDefinition, 'handler' | 'document'>;
