import type { Diagnostic } from '../../errors.ts';
import type { Skills } from '../../skills/api.ts';

const CHECK_MS = 1000;

/** Tells when a source goes down, with the reasons, and with none when all are back. Returns the function that stops. */
export function followHealth(skills: Skills, tell: (outages: Diagnostic[]) => void): () => void {
  let wasHealthy = true;
  const timer = setInterval(() => {
    if (skills.healthy === wasHealthy) return;
    wasHealthy = skills.healthy;
    tell(skills.diagnostics.filter(({ code }) => code === 'source-down'));
  }, CHECK_MS).unref();
  return () => clearInterval(timer);
}
