import type { Diagnostic } from '../../errors.ts';
import type { SkillView } from '../../skills/api.ts';
import type { UsageRecorder } from '../../usage/index.ts';
import type { Awaitable } from '../definitions.ts';
import type { Survey } from '../../survey/survey.ts';

/** All that the console may know about the catalog, on behalf of one request. */
export interface ConsoleCaller {
  skills: SkillView;
  /** It covers the whole catalog, so ask it only about the caller's skills. */
  survey: Survey;
  /** Only those that this caller may see. */
  diagnostics(): Awaitable<Diagnostic[]>;
  /** Undefined when usage is off, or this caller may not read it. */
  usage?: UsageRecorder;
  /** Whether the caller may also read what people searched for. */
  mayReadQueries: boolean;
  /** Calls the listener when the skills that this caller sees change. Returns the function that stops listening. */
  onChange(listener: () => void): () => void;
}
