import type { Diagnostic } from '../../errors.ts';
import type { Skills } from '../../skills/api.ts';
import type { Messages } from './messages.ts';

const CHECK_MS = 1000;

const keyOf = ({ path, message }: Diagnostic): string => `${path}\0${message}`;
const errorsOf = ({ diagnostics }: Skills): Diagnostic[] => diagnostics.filter(({ severity }) => severity === 'error');

/** Tells of what stops loading, and of sources that go down or come back. Returns the function that stops. */
export function followCatalog(skills: Skills, messages: Messages): () => void {
  let { revision } = skills;
  let known = new Set(errorsOf(skills).map(keyOf));
  let wasHealthy = true;
  const timer = setInterval(() => {
    if (skills.healthy !== wasHealthy) messages.health(skills.diagnostics.filter(({ code }) => code === 'source-down'));
    wasHealthy = skills.healthy;
    if (skills.revision === revision) return;
    revision = skills.revision;
    const errors = errorsOf(skills);
    for (const error of errors) if (!known.has(keyOf(error))) messages.notLoaded(error);
    known = new Set(errors.map(keyOf));
  }, CHECK_MS).unref();
  return () => clearInterval(timer);
}
