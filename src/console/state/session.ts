import { Store } from './store.ts';

const KEY = 'skillway.token.v1';

export interface Session {
  token?: string;
  /** The server wants a token, or a better one. */
  refused?: boolean;
  /** Why the server refused this token. */
  reason?: string;
}

export const session = new Store<Session>({ token: sessionStorage.getItem(KEY) ?? undefined });

// Session storage ends with the tab.
session.follow(() => {
  const { token, refused } = session.value;
  if (token && !refused) sessionStorage.setItem(KEY, token);
  else sessionStorage.removeItem(KEY);
});
