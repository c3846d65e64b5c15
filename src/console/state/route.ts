import { Store } from './store.ts';

/** What the page shows. It lives in the address's fragment, so a view can be bookmarked and shared. */
export interface Route {
  page: string;
  q?: string;
  /** This field and the next filter the list of skills. */
  source?: string;
  folder?: string;
  skill?: string;
  tab?: string;
  /** A file or folder of the skill. */
  file?: string;
  /** A heading in the file or the instructions. */
  section?: string;
  code?: string;
  host?: string;
  list?: string;
  /** How many items of a long list come before this page of it. */
  offset?: string;
}

function current(): Route {
  const [, page, query] = /^#?\/?([^?]*)(.*)$/.exec(location.hash)!;
  return { ...Object.fromEntries(new URLSearchParams(query)), page: page || 'skills' };
}

export const route = new Store(current());
addEventListener('hashchange', () => (route.value = current()));

/** A query string of the fields that have a value. */
export function queryOf(fields: Record<string, string | number | undefined>): string {
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

export function linkTo({ page, ...fields }: Route): string {
  return `#/${page}${queryOf(fields)}`;
}

/** A link to a skill that keeps the list beside it as it is. */
export function skillLink(skill: string | undefined, part: Pick<Route, 'tab' | 'file' | 'section'> = {}): string {
  const { q, source, folder } = route.value;
  return linkTo({ page: 'skills', q, source, folder, skill, ...part });
}

/** Changes the view without a new step for the Back button. */
export function replaceRoute(next: Route): void {
  history.replaceState(history.state, '', linkTo(next));
  route.value = next;
}

export const amendRoute = (fields: Partial<Route>): void => replaceRoute({ ...current(), ...fields });

/** The server's address as its users reach it, with a final slash. */
export const site = new URL('.', location.origin + location.pathname).href;
