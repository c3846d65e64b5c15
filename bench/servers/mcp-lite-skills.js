// mcp-lite has no skills, so it gets the cheapest stand-in: one template over main files that are held in memory.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { McpServer, StreamableHttpTransport } from 'mcp-lite';
import { listen } from './listen.js';

const texts = new Map();
const server = new McpServer({ name: 'mcp-lite', version: '1' });
server.resource('skill://{name}/SKILL.md', { mimeType: 'text/markdown' }, (uri, { name }) => {
  if (!texts.has(name)) texts.set(name, readFileSync(join(process.argv[2], name, 'SKILL.md'), 'utf8'));
  return { contents: [{ uri: uri.href, mimeType: 'text/markdown', text: texts.get(name) }] };
});
listen(new StreamableHttpTransport().bind(server));
