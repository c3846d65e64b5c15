import { Store } from './store.ts';

const KEY = 'skillway.theme.v1';
const system = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): string => (system.matches ? 'dark' : 'light');
const chosen = (): string => localStorage.getItem(KEY) ?? systemTheme();

export const theme = new Store(chosen());
theme.follow(() => (document.documentElement.style.colorScheme = theme.value));
system.addEventListener('change', () => (theme.value = chosen()));

/** Going back to the system's theme also goes back to following it. */
export function toggleTheme(): void {
  const next = theme.value === 'dark' ? 'light' : 'dark';
  if (next === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  theme.value = next;
}
