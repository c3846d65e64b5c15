import { useEffect } from 'preact/hooks';
import { skillLink } from '../state/route.ts';
import { whileLoading } from '../state/while-loading.ts';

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
      } else location.hash = skillLink(undefined);
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}

/** The arrows walk from the search box down the list and back. The list is one stop for Tab, however long. */
export function walkList(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const { key, currentTarget: finder } = event;
  const target = event.target as HTMLElement;
  if (event.isComposing || target instanceof HTMLSelectElement) return;
  // The search box has no use for these keys, so they go to the skill that Enter has opened.
  if (target === searchBox() && (key === 'PageDown' || key === 'PageUp'))
    return document.querySelector<HTMLElement>('article.pane')?.focus();
  const rows = () => [...finder.querySelectorAll<HTMLElement>('.row')];
  const list = target.closest('.list');
  if (list && (key === 'Home' || key === 'End')) {
    event.preventDefault();
    const jump = (): void => {
      list.scrollTo(0, key === 'Home' ? 0 : list.scrollHeight);
      const row = rows().at(key === 'Home' ? 0 : -1);
      row?.focus({ preventScroll: true });
    };
    jump();
    // The rows at the other end are fetched and drawn only once they are in view.
    return void whileLoading(jump);
  }
  const stops = [searchBox()!, ...rows()];
  const at = stops.indexOf(target);
  const next = key === 'ArrowDown' ? stops[Math.max(at, 0) + 1] : key === 'ArrowUp' && stops[at - 1];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
