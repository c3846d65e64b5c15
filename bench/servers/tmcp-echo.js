// tmcp with 20 echo tools.
import { ZodJsonSchemaAdapter } from '@tmcp/adapter-zod';
import { HttpTransport } from '@tmcp/transport-http';
import { McpServer } from 'tmcp';
import { z } from 'zod';
import { listen } from './listen.js';

const options = { adapter: new ZodJsonSchemaAdapter(), capabilities: { tools: {} } };
const server = new McpServer({ name: 'tmcp', version: '1', description: 'Echoes.' }, options);
for (let at = 0; at < 20; at++) {
  const tool = { name: `echo-${at}`, description: 'Echoes.', schema: z.object({ text: z.string() }) };
  server.tool(tool, ({ text }) => ({ content: [{ type: 'text', text }] }));
}
const transport = new HttpTransport(server, { path: '/mcp' });
listen((request) => transport.respond(request));
