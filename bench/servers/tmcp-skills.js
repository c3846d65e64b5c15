// tmcp with skillway's own `search_skills` and `load_skill`, so that the two differ only in how they serve them.
import { ZodJsonSchemaAdapter } from '@tmcp/adapter-zod';
import { HttpTransport } from '@tmcp/transport-http';
import { McpServer } from 'tmcp';
import { z } from 'zod';
import { openSkills } from '../../dist/skills/index.js';
import { listen } from './listen.js';

const tools = (await openSkills(process.argv[2])).tools();
const options = { adapter: new ZodJsonSchemaAdapter(), capabilities: { tools: {} } };
const server = new McpServer({ name: 'tmcp', version: '1', description: 'Serves skills.' }, options);
const schemas = { search_skills: z.object({ query: z.string() }), load_skill: z.object({ name: z.string() }) };
for (const [name, schema] of Object.entries(schemas)) {
  const { description, execute } = tools[name];
  server.tool({ name, description, schema }, async (input) => ({
    content: [{ type: 'text', text: await execute(input) }],
  }));
}
const transport = new HttpTransport(server, { path: '/mcp' });
listen((request) => transport.respond(request));
