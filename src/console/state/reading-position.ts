// A new view starts at its top, and Back returns to the scroll position and the link that the reader left.
import { useLayoutEffect } from 'preact/hooks';
import { route, type Route } from './route.ts';
import { whileLoading } from './while-loading.ts';

interface ReadingPosition {
  /** By the selector of each scrolling element. */
  tops: Record<string, number>;
  /** The link that had the focus: its address, and which of the links to that address it is. */
  link?: { href: string; nth: number };
}

const SCROLLERS = ['html', '.list', '.pane'];
const KEY = 'skillway.positions.v1';

/** By history entry. Each entry's state is its key. They outlast a reload in the tab's session storage. */
const positions = new Map<string, ReadingPosition>(JSON.parse(sessionStorage.getItem(KEY) ?? '[]'));
let present: ReadingPosition = { tops: {} };
let isSettling = false;

const isShown = (element: Element | null | undefined): element is HTMLElement => Boolean(element?.getClientRects()[0]);
const linksTo = (href: string) => [...document.querySelectorAll<HTMLElement>(`a[href="${CSS.escape(href)}"]`)];
const linkedSection = () => document.querySelector<HTMLElement>('[data-linked]');
const showSameList = (a: Route, b: Route): boolean =>
  (['page', 'q', 'source', 'folder'] as const).every((field) => (a[field] ?? '') === (b[field] ?? ''));

export function useReadingPosition(): void {
  useLayoutEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    let before = route.value;
    const stopFollowing = route.follow(() => {
      if (positions.get(history.state) !== present) void arrive(before);
      before = route.value;
    });
    addEventListener('scroll', rememberScrolling, options);
    // A tap does not focus a link in every browser.
    for (const type of ['click', 'focusin']) addEventListener(type, rememberLink, options);
    addEventListener('click', returnToSection, options);
    addEventListener('pagehide', () => sessionStorage.setItem(KEY, JSON.stringify([...positions])), options);
    history.scrollRestoration = 'manual';
    return () => {
      listening.abort();
      stopFollowing();
      positions.clear();
      sessionStorage.removeItem(KEY);
    };
  }, []);
}

function rememberScrolling(): void {
  if (isSettling) return;
  for (const selector of SCROLLERS) {
    const scroller = document.querySelector(selector);
    if (isShown(scroller)) present.tops[selector] = scroller.scrollTop;
  }
}

function rememberLink({ target }: Event): void {
  if (isSettling) return;
  const link = (target as Element).closest?.('a');
  const href = link?.getAttribute('href');
  present.link = href ? { href, nth: linksTo(href).indexOf(link!) } : undefined;
  rememberScrolling();
}

/** Clicking a link to the section that is already in the address does not change the route, so it is handled here. */
function returnToSection({ target }: Event): void {
  const section = linkedSection();
  if (!section || (target as Element).closest?.('a')?.href !== location.href) return;
  section.scrollIntoView();
  section.focus({ preventScroll: true });
}

async function arrive(from: Route): Promise<void> {
  const known = positions.get(history.state);
  // The list stays where it is while skills are opened beside it.
  const position = known ?? { tops: showSameList(from, route.value) ? { '.list': present.tops['.list'] } : {} };
  if (!known) history.replaceState(String(Math.random()), '');
  positions.set(history.state, (present = position));
  isSettling = true;
  await whileLoading(() => {
    for (const selector of SCROLLERS) document.querySelector(selector)?.scrollTo(0, position.tops[selector] ?? 0);
    const section = known ? undefined : linkedSection();
    section?.scrollIntoView();
    const link = position.link && linksTo(position.link.href)[position.link.nth];
    ([link, section].find(isShown) ?? scrollerToFocus())?.focus({ preventScroll: true });
  });
  if (present !== position) return;
  isSettling = false;
  rememberScrolling();
}

/** The link that was followed may have left the page, and keys such as PageDown need a scrolling element in focus. */
function scrollerToFocus(): HTMLElement | undefined {
  const { activeElement, body } = document;
  if (activeElement !== body && isShown(activeElement)) return undefined;
  return ['article.pane', '.list', 'main'].map((selector) => document.querySelector(selector)).find(isShown);
}
