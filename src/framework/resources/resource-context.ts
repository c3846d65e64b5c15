import type { ResourceDefinition, ResourceTemplateDefinition } from '../../server/definitions.ts';
import { ExecutionContextBase } from '../execution-context-base.ts';
import { type ContextInit, metadataFor, suppliedInit } from '../execution.ts';
import type { HandlerDeclaration } from '../app-services.ts';
import type { ResourceMetadata, ResourceTemplateMetadata } from './metadata.ts';

export type ResourceDeclaration = HandlerDeclaration<
  'resource',
  ResourceMetadata | ResourceTemplateMetadata,
  ResourceDefinition | ResourceTemplateDefinition
>;

export interface ResourceContextInit<Params> extends ContextInit<ResourceDeclaration['metadata']> {
  uri?: string;
  params?: Params;
}

/**
 * The base class of a `@Resource` or a `@ResourceTemplate`. Each read gets a new instance.
 *
 * @example
 * class Tides extends ResourceContext<{ harbour: string }> {
 *   execute() {
 *     return `High water at ${this.params.harbour} is at noon.`;
 *   }
 * }
 */
export abstract class ResourceContext<Params = Record<string, string>> extends ExecutionContextBase {
  readonly metadata: ResourceDeclaration['metadata'];
  /** As requested. */
  readonly uri: string;
  /** A template's variables, percent-decoded. They are the caller's text: one may hold `/` or `..`. */
  readonly params: Params;

  constructor(init: ResourceContextInit<Params> = suppliedInit()) {
    super(init);
    this.metadata = metadataFor(new.target, 'resource', init);
    this.uri = init.uri ?? ('uri' in this.metadata ? this.metadata.uri : this.metadata.uriTemplate);
    this.params = init.params ?? ({} as Params);
  }

  /** Return text, bytes, data, or a result in the protocol's shape; or nothing, for a URI that names nothing. */
  abstract execute(uri: string, params: Params): unknown;

  /** Tells the clients that subscribe to a resource that it has changed. */
  notifyUpdated(uri = this.uri): void {
    this.tryGetContext()?.notify.resourceUpdated(uri);
  }
}
