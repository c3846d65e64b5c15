import type { Diagnostic } from '../../errors.ts';
import type { SkillView } from '../../skills/api.ts';
import type { UsageReport } from '../../usage/index.ts';
import type { Awaitable } from '../definitions.ts';

/** All that the console may know about the catalog, on behalf of one request. */
export interface ConsoleCaller {
  skills: SkillView;
  /** Only those that this caller may see. */
  diagnostics(): Awaitable<Diagnostic[]>;
  /** Undefined when usage is off, or this caller may not read it. */
  usage(): Promise<UsageReport | undefined> | undefined;
  /** Hears of changes to the skills that this caller sees. Returns the function that stops listening. */
  onChange(listener: () => void): () => void;
}
