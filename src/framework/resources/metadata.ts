import type { ResourceDefinition, ResourceTemplateDefinition } from '../../server/definitions.ts';

export type ResourceMetadata = Omit<ResourceDefinition, 'handler'>;
export type ResourceTemplateMetadata = Omit<ResourceTemplateDefinition, 'handler'>;
