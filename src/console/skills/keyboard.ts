import { useEffect } from 'preact/hooks';
import { linkTo, route } from '../state/route.ts';

const searchBox = () => document.querySelector<HTMLInputElement>('#search');

/** `/` leads to the search box from anywhere, and Escape from anywhere beside it. */
export function useSearchShortcut(): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const isShortcut = event.key === '/' || (event.key === 'Escape' && searchBox());
      if (!isShortcut || event.metaKey || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      const box = searchBox();
      if (box?.offsetParent) {
        box.focus();
        box.select();
      } else location.hash = linkTo({ page: 'skills', q: route.value.q });
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}

/** The arrows walk from the search box down the list and back. The list is one stop for Tab, however long. */
export function walkList(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  if (event.isComposing) return;
  const stops = [searchBox()!, ...event.currentTarget.querySelectorAll<HTMLElement>('.row')];
  const at = stops.indexOf(event.target as HTMLElement);
  const inList = at > 0 && { Home: 1, End: stops.length - 1 };
  const targets: Record<string, number> = { ArrowDown: Math.max(at, 0) + 1, ArrowUp: at - 1, ...inList };
  const next = stops[targets[event.key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
