// The names that the Agent Skills discovery format fixes, for its readers and its writers.
export const DISCOVERY_SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';
export const DISCOVERY_FOLDER = '/.well-known/agent-skills';

/** A URL of a JSON file is the index itself. Any other is the site, or the part of a site, that has one. */
export function indexUrlOf(url: URL): URL {
  if (url.pathname.endsWith('.json')) return url;
  const index = new URL(url);
  const site = url.pathname.replace(/\/$/, '');
  index.pathname = `${site}${site.endsWith(DISCOVERY_FOLDER) ? '' : DISCOVERY_FOLDER}/index.json`;
  return index;
}
