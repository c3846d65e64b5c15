// A server of tool classes that echo.   framework-tools.js COUNT [bm25|regex]
import { FrontMcp, serve, Tool, ToolContext, z } from '../../dist/framework/index.js';
import { inventory } from './tool-inventory.js';

const [count, toolSearch] = process.argv.slice(2);

const tools = inventory(Number(count)).map(({ name, description, parameter }) => {
  class Echo extends ToolContext {
    execute({ text }) {
      return text;
    }
  }
  Tool({ name, description, inputSchema: { text: z.string().describe(parameter) } })(Echo);
  return Echo;
});

class Server {}
FrontMcp({ info: { name: 'tools', version: '1' }, tools, toolSearch })(Server);
console.error((await serve(Server, { port: 0 })).url);
