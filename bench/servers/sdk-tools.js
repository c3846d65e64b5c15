// The official SDK as it is documented, with a server built for each request. Its schemas are built only once.
//   sdk-tools.js COUNT
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { listen } from './listen.js';
import { inventory } from './tool-inventory.js';

const tools = inventory(Number(process.argv[2])).map(({ name, description, parameter }) => [
  name,
  { description, inputSchema: z.object({ text: z.string().describe(parameter) }) },
]);

const handler = createMcpHandler(() => {
  const server = new McpServer({ name: 'tools', version: '1' });
  for (const [name, facts] of tools)
    server.registerTool(name, facts, ({ text }) => ({ content: [{ type: 'text', text }] }));
  return server;
});
listen(handler.fetch);
