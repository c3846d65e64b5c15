import type { Capability } from '../../check/capabilities.ts';
import { counted } from '../parts/numbers.ts';
import { skillLink } from '../state/route.ts';

/** At most this many scripts are listed. The Files tab has the rest. */
const MOST_SCRIPTS = 20;

const DECLARED: Record<Exclude<Capability['kind'], 'script'>, string> = {
  command: 'commands that a host runs on loading it',
  'allowed-tools': 'tools that need no approval',
  'disallowed-tools': 'tools that it turns off',
  hooks: 'hooks',
  shell: 'a shell of its choice',
};

/** What a skill can run, or lets an agent run unasked. */
export function Capabilities({ skill, capabilities }: { skill: string; capabilities: Capability[] }) {
  if (capabilities.length === 0)
    return <p class="capabilities">Capabilities: none. It has no scripts, and grants no tools.</p>;
  const scripts = capabilities.filter(({ kind }) => kind === 'script');
  const declared = capabilities.flatMap(({ kind, items }) =>
    kind === 'script' ? [] : { label: DECLARED[kind], items },
  );
  const labels = new Set([
    ...(scripts.length > 0 ? [counted(scripts.length, 'script')] : []),
    ...declared.map(({ label }) => label),
  ]);
  return (
    <details class="capabilities">
      <summary>Capabilities: {[...labels].join('; ')}</summary>
      <ul>
        {declared.map(({ label, items }) => (
          <li>
            It has {label}: <code>{items.join(', ')}</code>
          </li>
        ))}
        {scripts.slice(0, MOST_SCRIPTS).map(({ path }) => (
          <li>
            <a href={skillLink(skill, { file: path })}>{path}</a>
          </li>
        ))}
        {scripts.length > MOST_SCRIPTS && (
          <li>
            <a href={skillLink(skill, { tab: 'files' })}>See all its files</a>
          </li>
        )}
      </ul>
    </details>
  );
}
