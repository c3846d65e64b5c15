import { bindToken } from '../client/tokens.ts';
import { SkillwayError } from '../errors.ts';
import { isGitSpec } from './git/spec.ts';

/** The sources that may be given a bearer token. Git finds its own. */
export function httpSourcesAmong(sources: readonly string[]): string[] {
  return sources.filter((source) => /^https?:\/\//i.test(source) && !isGitSpec(source));
}

/** Does what `--token-env` asks. Among several URLs, the token could go to the wrong one. */
export function useTokenFor(sources: readonly string[], variable: string | undefined): void {
  if (!variable) return;
  const [url, another] = httpSourcesAmong(sources);
  if (url && !another && URL.canParse(url)) return bindToken(new URL(url), variable);
  throw new SkillwayError('usage', '--token-env goes with one http or https source.', {
    hint: 'For several, set SKILLWAY_TOKEN and SKILLWAY_TOKEN_ORIGIN: hosts then pass both on.',
  });
}
