// The official SDK's own skills server, as documented.   sdk-skills.js FOLDER [--http]
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { loadSkills } from '@modelcontextprotocol/server/ext/skills/node';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const [folder, http] = process.argv.slice(2);
const skills = await loadSkills(folder, { onWarning() {} });
const factory = () => new McpServer({ name: 'sdk', version: '1' }, { extensions: [skills] });
if (http) (await import('./listen.js')).listen(createMcpHandler(factory).fetch);
else serveStdio(factory);
