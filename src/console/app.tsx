import { Compass } from 'lucide-preact';
import { useEffect } from 'preact/hooks';
import type { Overview } from '../server/console/index.ts';
import { Header, PAGES } from './header.tsx';
import { Connect } from './pages/connect.tsx';
import { Problems } from './pages/problems.tsx';
import { SignIn } from './pages/sign-in.tsx';
import { Usage } from './pages/usage.tsx';
import { Notice } from './parts/notice.tsx';
import { useSearchShortcut } from './skills/keyboard.ts';
import { Skills } from './skills/skills.tsx';
import { useLiveChanges } from './state/live.ts';
import { useReadingPosition } from './state/reading-position.ts';
import { route } from './state/route.ts';
import { session } from './state/session.ts';
import { useStore } from './state/store.ts';
import { useReply } from './state/use-reply.ts';

export function App() {
  const { token, refused, reason } = useStore(session);
  // Keyed, so that nothing shown to one caller is left for the next.
  return refused ? <SignIn refusal={reason} /> : <Console key={token} />;
}

function Console() {
  const { page, skill } = useStore(route);
  const overview = useReply<Overview>('console/overview').data;
  const known = PAGES.find((each) => each.page === page);
  useLiveChanges();
  useSearchShortcut();
  useReadingPosition();
  useEffect(() => void (document.title = `${skill ?? known?.label ?? 'Not found'} · skillway`), [known, skill]);
  return (
    <>
      <Header overview={overview} />
      <main tabIndex={-1}>
        {page === 'skills' && <Skills overview={overview} />}
        {page === 'problems' && <Problems />}
        {page === 'usage' && <Usage />}
        {page === 'connect' && <Connect version={overview?.version} />}
        {!known && (
          <Notice icon={Compass} title="There is no such page.">
            <a href="#/skills">Go to the skills</a>, or choose another page from the menu.
          </Notice>
        )}
      </main>
    </>
  );
}
