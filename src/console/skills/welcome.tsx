import { ArrowRight } from 'lucide-preact';
import type { Overview } from '../../server/console/index.ts';
import { Figures } from '../parts/figures.tsx';
import { Snippet } from '../parts/snippet.tsx';
import { linkTo, site } from '../state/route.ts';

const KEYS = [
  [['/'], 'Search'],
  [['↑', '↓'], 'Move through the list'],
  [['Enter'], 'Open a skill'],
  [['Esc'], 'Back to the search box'],
] as const;

/** Fills the place of a skill until one is opened. */
export function Welcome({ overview }: { overview?: Overview }) {
  return (
    <section class="pane welcome">
      <div>
        <h1>See what your agents see</h1>
        <p class="lead">
          Type a request to see which skills fit it, and why they were found. Open a skill to read it as a model does.
        </p>
        <Figures
          figures={[
            { label: 'Skills', value: overview?.skills },
            { label: 'Problems that block skills', value: overview?.blocking },
          ]}
        />
        <Snippet label="MCP endpoint" text={`${site}mcp`} />
        <a class="onward" href={linkTo({ page: 'connect' })}>
          Connect a host <ArrowRight size={15} />
        </a>
        <dl class="keys">
          {KEYS.map(([keys, action]) => (
            <div>
              <dt>
                {keys.map((key) => (
                  <kbd>{key}</kbd>
                ))}
              </dt>
              <dd>{action}</dd>
            </div>
          ))}
        </dl>
        {overview && <p class="muted version">skillway {overview.version}</p>}
      </div>
    </section>
  );
}
