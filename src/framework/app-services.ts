import { SkillwayError } from '../errors.ts';
import type { RequestContext } from '../server/definitions.ts';
import type { Class, Declaration } from './declaration.ts';
import { ProviderNotAvailableError } from './errors.ts';
import { type Logger, stderrLogger } from './logger.ts';
import { nameOf } from './providers/token.ts';
import type { Providers } from './scope.ts';

/** What an app gives the handlers that it lists. */
export interface AppServices {
  logger: Logger;
  /** Runs a handler with the providers of its request. */
  during: <Result>(request: RequestContext, work: (providers: Providers) => Promise<Result>) => Promise<Result>;
}

/** A tool, prompt or resource that becomes a plain definition once it is bound to its app. */
export interface HandlerDeclaration<Kind extends Declaration['kind'], Metadata, Definition> {
  kind: Kind;
  metadata: Metadata;
  /** `listed` is the class, which may be a subclass of the decorated one. A function form ignores it. */
  bind(services: AppServices, listed?: Class<any>): Definition;
}

export const noProviders: Providers = {
  get(token) {
    throw new ProviderNotAvailableError([nameOf(token)]);
  },
  getScope() {
    throw new SkillwayError('NO_SCOPE', 'Only what a @FrontMcp class serves has a scope.');
  },
};

/** For a function form that goes straight to `createServer`. */
export const noApp: AppServices = { logger: stderrLogger(), during: (_, work) => work(noProviders) };
