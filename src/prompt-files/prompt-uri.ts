const DOCUMENT = 'PROMPT.md';

export function promptUri(name: string, path = DOCUMENT): string {
  return `prompt://${[name, ...path.split('/')].map(encodeURIComponent).join('/')}`;
}
