import { type Host, hosts, isFault, requireHost, treatmentOf } from '../hosts/index.ts';
import { type CheckOptions, detach, type Excerpt, type Finding, type HostEffect, type Observation } from './finding.ts';
import { breaksSkill, requireRule } from './codes.ts';
import { maskSecrets } from './secrets.ts';

const EXCERPT_LENGTH = 100;
const LONGEST_SECRET = 300;

/** Turns what the rules observed into findings. `text` is the file at `path`, to quote from. */
export type Judge = (observations: Observation[], path: string, text?: string) => Finding[];

/** Throws `unknown-rule` or `unknown-host`. */
export function createJudge({ strict, hosts: ids = [], ignore = [] }: CheckOptions): Judge {
  const ignored = new Set(ignore.map(requireRule));
  const named = ids.length > 0 ? [...new Set(ids.map(requireHost))] : undefined;

  return (observations, mainFile, text) => {
    const findings: Finding[] = [];
    let lines: string[] | undefined;
    const lastLine = observations.reduce((last, { line = 0 }) => Math.max(last, line), 0);
    for (const observation of observations) {
      const { code, message, hint, path = mainFile, line, column, fixable = false, severity } = observation;
      const effects = effectsOf(observation, named);
      if (ignored.has(code) || (observation.affects && effects.length === 0)) continue;
      const isHarmless = named && effects.length > 0 && effects.every(({ outcome }) => outcome === 'loads');
      const isError = strict || severity === 'error' || (breaksSkill(code) && !isHarmless);
      const finding: Finding = {
        code,
        severity: isError ? 'error' : 'warning',
        message: detach(message),
        path,
        ...(line && { line, column }),
        hint,
        fixable,
      };
      if (text && line && column && path === mainFile) {
        lines ??= text.split(/\r\n?|\n/, lastLine);
        finding.excerpt = excerptOf(lines[line - 1] ?? '', column);
      }
      if (effects.length > 0) finding.hosts = effects;
      findings.push(finding);
    }
    return findings;
  };
}

/** What each named host does with the fault. If none is named, only the hosts that are known to break are listed. */
function effectsOf({ code, affects }: Observation, named?: readonly Host[]): HostEffect[] {
  if (affects) {
    const { test, outcome, phrase, onlyIfNamed } = affects;
    return (named ?? (onlyIfNamed ? [] : hosts)).filter(test).map(({ id, name }) => ({ id, name, outcome, phrase }));
  }
  if (!isFault(code)) return [];
  const effects = (named ?? hosts).map((host): HostEffect => {
    const { outcome, phrase } = treatmentOf(host, code) ?? {
      outcome: 'unknown',
      phrase: 'has not been tried with this',
    };
    return { id: host.id, name: host.name, outcome, phrase };
  });
  return named ? effects : effects.filter(({ outcome }) => outcome !== 'loads' && outcome !== 'unknown');
}

function excerptOf(line: string, column: number): Excerpt {
  const start = Math.max(0, Math.min(column - EXCERPT_LENGTH * 0.6, line.length - EXCERPT_LENGTH));
  const end = start + EXCERPT_LENGTH;
  const [before, after] = [start > 0 ? '…' : '', end < line.length ? '…' : ''];
  // The cut may fall within a secret, or within a surrogate pair.
  const margin = Math.min(start, LONGEST_SECRET);
  const masked = maskSecrets(line.slice(start - margin, end + LONGEST_SECRET));
  const shown = masked.slice(margin, margin + EXCERPT_LENGTH).replace(/\p{Cs}/gu, ' ');
  return { text: detach(before + shown + after), column: column - start + before.length };
}
