// createServer with echo tools.   skillway-echo.js COUNT
import { z } from 'zod';
import { createServer } from '../../dist/server/index.js';

const tools = Array.from({ length: Number(process.argv[2]) }, (_, at) => ({
  name: `echo-${at}`,
  description: 'Echoes.',
  inputSchema: z.object({ text: z.string() }),
  handler: ({ text }) => ({ content: [{ type: 'text', text }] }),
}));
console.error((await createServer({ tools }).listen({ port: 0 })).url);
