// A server with something secret of every kind, and the callers of its policy.
import { join } from 'node:path';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { clientOn, rpc, serve } from '../server/faces.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

/** In the text of all that only finance may see, and in no request. */
export const SECRET = 'zanzibar';

export const tokens = Object.fromEntries(
  ['finance', 'support', 'nobody'].map((group) => [group, `${group}-0123456789abcdef`]),
);
export const bearer = (token) => (token ? { authorization: `Bearer ${token}` } : {});
export const say = (text) => ({ content: [{ type: 'text', text }] });

export const policy = {
  version: 1,
  rules: [
    { groups: ['support', 'finance'], skills: 'shared', tools: 'open_*', prompts: 'greet', resources: 'doc://open' },
    { groups: 'finance', skills: 'finance', tools: '*', prompts: '*', resources: '*', usage: true },
  ],
};

export const sharedFiles = {
  'shared/tea/SKILL.md': skillText('tea', 'Brews green tea.'),
  'shared/tea/notes.md': 'Not boiling.',
  'shared/broken/SKILL.md': 'No header.',
};
const secretFiles = {
  'finance/payroll/SKILL.md': skillText('payroll', `Runs the monthly payroll in ${SECRET}.`, { body: SECRET }),
  [`finance/payroll/${SECRET}.md`]: SECRET,
  'finance/payroll/rates.md': SECRET,
  [`finance/${SECRET}/SKILL.md`]: 'No header.',
};

function definitions(name, text) {
  const read = (uri) => ({ contents: [{ uri, text }] });
  return {
    tool: { name: name.tool, description: `Tells of ${text}.`, handler: () => say(text) },
    prompt: {
      name: name.prompt,
      description: text,
      arguments: [{ name: 'topic', complete: () => [text] }],
      handler: () => ({ messages: [{ role: 'user', content: { type: 'text', text } }] }),
    },
    resource: { uri: name.uri, name: text, handler: read },
    template: { uriTemplate: `${name.uri}/{key}`, name: text, complete: { key: () => [text] }, handler: read },
  };
}
const open = definitions({ tool: 'open_hours', prompt: 'greet', uri: 'doc://open' }, 'opening hours');
const secret = definitions({ tool: 'ledger', prompt: 'audit', uri: 'doc://books' }, SECRET);

/** With `secrets: false`, the server that support should be unable to tell from the real one. */
export async function company({ secrets = true, ...options } = {}) {
  // The console shows a source's name, so it is the same in both.
  const root = join(folder(), 'skills');
  writeFiles(root, { ...sharedFiles, ...(secrets && secretFiles) });
  const parts = secrets ? [open, secret] : [open];
  const server = serve({
    skills: root,
    tools: parts.map(({ tool }) => tool),
    prompts: parts.map(({ prompt }) => prompt),
    resources: parts.flatMap(({ resource, template }) => [resource, template]),
    tokens: Object.entries(tokens).map(([group, token]) => ({ token, name: `${group}-user`, groups: [group] })),
    policy,
    ...options,
  });
  const { url } = await server.listen({ port: 0 });
  return { server, root, url, skills: await server.ready };
}

export function signedIn(url, token, options) {
  const requestInit = { headers: bearer(token) };
  return clientOn(new StreamableHTTPClientTransport(new URL(url), { requestInit }), options);
}

export const ask = (url, token, method = 'tools/list', params = {}) =>
  fetch(url, rpc('modern', method, params, { headers: bearer(token) }));

export const get = (url, path, token) => fetch(new URL(path, url), { headers: bearer(token) });

/** Why a server cannot be made with these options. */
export function refusalOf(options) {
  try {
    serve(options);
    return 'It started.';
  } catch ({ message, hint = '' }) {
    return `${message} ${hint}`;
  }
}
