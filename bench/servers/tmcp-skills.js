// tmcp with skillway's own search behind a `search_skills` tool, so that the two differ only in how they serve it.
import { ZodJsonSchemaAdapter } from '@tmcp/adapter-zod';
import { HttpTransport } from '@tmcp/transport-http';
import { McpServer } from 'tmcp';
import { z } from 'zod';
import { openSkills } from '../../dist/skills/index.js';
import { listen } from './listen.js';

const { description, execute } = (await openSkills(process.argv[2])).tools().search_skills;
const options = { adapter: new ZodJsonSchemaAdapter(), capabilities: { tools: {} } };
const server = new McpServer({ name: 'tmcp', version: '1', description: 'Searches.' }, options);
server.tool({ name: 'search_skills', description, schema: z.object({ query: z.string() }) }, async (input) => ({
  content: [{ type: 'text', text: await execute(input) }],
}));
const transport = new HttpTransport(server, { path: '/mcp' });
listen((request) => transport.respond(request));
