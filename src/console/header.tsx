import { ChartColumn, Library, LogOut, Moon, Plug, Sun, TriangleAlert } from 'lucide-preact';
import type { Overview } from '../server/console/index.ts';
import { number } from './parts/numbers.ts';
import { connection } from './state/live.ts';
import { linkTo, replaceRoute, route } from './state/route.ts';
import { session } from './state/session.ts';
import { useStore } from './state/store.ts';
import { theme, toggleTheme } from './state/theme.ts';

export const PAGES = [
  { page: 'skills', label: 'Skills', Icon: Library },
  { page: 'problems', label: 'Problems', Icon: TriangleAlert },
  { page: 'usage', label: 'Usage', Icon: ChartColumn },
  { page: 'connect', label: 'Connect', Icon: Plug },
];

const STATES = {
  connecting: ['Connecting', 'The page is waiting for the server.'],
  live: ['Live', 'The page follows edits to the skills.'],
  unwatched: ['Not watching', 'The server does not follow edits to the skills. Restart it to see them.'],
  silent: ['Not responding', 'The server has stopped answering, so the page may be out of date.'],
  offline: ['Offline', 'The server cannot be reached, so the page may be out of date.'],
};

/** The address is cleared too, since it holds the last search. */
function signOut(): void {
  session.value = { refused: true };
  replaceRoute({ page: 'skills' });
}

export function Header({ overview }: { overview?: Overview }) {
  const current = useStore(route).page;
  const link = useStore(connection);
  const state = link === 'live' && overview?.isWatched === false ? 'unwatched' : link;
  const [stateLabel, stateMeaning] = STATES[state];
  const isDark = useStore(theme) === 'dark';
  const problems = overview?.blocking ?? 0;
  const themeLabel = `Use the ${isDark ? 'light' : 'dark'} theme`;
  return (
    <header class="top">
      <a class="brand" href="#/">
        <img src="console/icon.svg" alt="" width={26} height={26} />
        skillway
      </a>
      <nav aria-label="Pages">
        {PAGES.map(({ page, label, Icon }) => (
          <a key={page} href={linkTo({ page })} aria-current={page === current && 'page'}>
            <Icon size={16} />
            {label}
            {page === 'problems' && problems > 0 && (
              <span class="count error" title="Problems that keep skills from being served">
                {number(problems)}
              </span>
            )}
          </a>
        ))}
      </nav>
      <span class={`connection ${state}`} role="status" title={stateMeaning}>
        {stateLabel}
      </span>
      <button class="quiet" onClick={toggleTheme} aria-label={themeLabel} title={themeLabel}>
        {isDark ? <Sun size={17} /> : <Moon size={17} />}
      </button>
      {session.value.token && (
        <button class="quiet" onClick={signOut} aria-label="Sign out" title="Sign out">
          <LogOut size={17} />
        </button>
      )}
    </header>
  );
}
