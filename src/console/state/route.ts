import { Store } from './store.ts';

/** What the page shows. It lives in the address's fragment, so a view can be bookmarked and shared. */
export interface Route {
  page: string;
  q?: string;
  skill?: string;
  tab?: string;
  file?: string;
  code?: string;
  host?: string;
}

function current(): Route {
  const [, page, query] = /^#?\/?([^?]*)(.*)$/.exec(location.hash)!;
  return { ...Object.fromEntries(new URLSearchParams(query)), page: page || 'skills' };
}

export const route = new Store(current());
addEventListener('hashchange', () => (route.value = current()));

export function linkTo({ page, ...fields }: Route): string {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
  return `#/${page}${query && `?${query}`}`;
}

/** A link to a skill that keeps the present search. */
export function skillLink(skill: string | undefined, part: Pick<Route, 'tab' | 'file'> = {}): string {
  return linkTo({ page: 'skills', q: route.value.q, skill, ...part });
}

/** Changes the view without a new step for the Back button. */
export function amendRoute(fields: Partial<Route>): void {
  route.value = { ...current(), ...fields };
  history.replaceState(null, '', linkTo(route.value));
}

/** The server's address as its users reach it, with a final slash. */
export const site = new URL('.', location.origin + location.pathname).href;
