import type { Diagnostic } from '../../errors.ts';
import type { Skills } from '../../skills/api.ts';
import type { Messages } from './messages.ts';

const CHECK_MS = 1000;
const NAME_CLASHES = new Set(['shadowed', 'duplicate-name']);
const OF_SERVICE = new Set(['source-down', 'out-of-watches']);

/** The diagnostics that are worth a line when they appear, each under a key that stays the same while it lasts. */
function newsOf({ diagnostics }: Skills): Map<string, Diagnostic> {
  const news = diagnostics.filter(
    ({ code, severity }) => severity === 'error' || OF_SERVICE.has(code) || NAME_CLASHES.has(code),
  );
  return new Map(news.map((each) => [`${each.path}\0${each.code === 'source-down' ? '' : each.message}`, each]));
}

/**
 * Reports skills that stop loading, names that pass from one skill to another, and sources that go down or come back.
 * Returns the function that stops reporting.
 */
export function followCatalog(skills: Skills, messages: Messages): () => void {
  let { healthy } = skills;
  let revision: number | undefined;
  // A source that was down from the start is reported too.
  let known = new Map([...newsOf(skills)].filter(([, { code }]) => !OF_SERVICE.has(code)));
  const timer = setInterval(() => {
    if (skills.revision === revision) return;
    const now = newsOf(skills);
    for (const [key, diagnostic] of now) {
      if (known.has(key)) continue;
      if (OF_SERVICE.has(diagnostic.code)) messages.health([diagnostic]);
      else if (diagnostic.severity === 'error') messages.notLoaded(diagnostic);
      else messages.nameClash(diagnostic);
    }
    const ended = [...known].flatMap(([key, { code, path }]) => (code === 'shadowed' && !now.has(key) ? path : []));
    if (ended.length > 0) unshadowed(skills, new Set(ended)).forEach(messages.nameClash);
    if (skills.healthy && !healthy) messages.health([]);
    [known, { revision, healthy }] = [now, skills];
  }, CHECK_MS).unref();
  return () => clearInterval(timer);
}

function unshadowed(skills: Skills, paths: ReadonlySet<string>): Diagnostic[] {
  return skills
    .list()
    .filter(({ path }) => paths.has(path))
    .map(({ name, path }) => {
      const message = `This skill is now served as "${name}", since the earlier source no longer has one of that name.`;
      return { code: 'unshadowed', severity: 'warning', message, path };
    });
}
