import { connect } from 'skillway/testing';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { folder, skillText } from '../support/folders.js';
import { call, faces, serve, textOf } from './faces.js';

const define = (name, description, shape = {}) => ({
  name,
  description,
  inputSchema: z.object(shape),
  handler: (input) => ({ content: [{ type: 'text', text: name }], structuredContent: input }),
});
const tools = [
  define('bakeLoaf', 'Bakes bread in the oven.', { minutes: z.number().describe('Time at full heat') }),
  define('slice_loaf', 'Slices a cooled loaf.'),
  define('brew', 'Brews a café crème.'),
  define('clean_oven', 'Cleans the oven, racks and oven door.'),
];
const namesOf = (entries) => entries.map(({ name }) => name);
const listed = async (client) => namesOf((await client.listTools()).tools);
const found = async (client, input) =>
  namesOf((await client.callTool({ name: 'search_tools', arguments: input })).structuredContent.result);

afterEach(() => vi.unstubAllEnvs());

it.each(faces)('lists two tools for many, and finds full entries ($way, $era)', async ({ open }) => {
  const client = await open(serve({ tools, toolSearch: 'bm25' }));
  expect(await listed(client)).toEqual(['search_tools', 'call_tool']);
  const result = await client.callTool({ name: 'search_tools', arguments: { query: 'baking' } });
  const [entry] = (await (await open(serve({ tools }))).listTools()).tools;
  expect([result.structuredContent, JSON.parse(textOf(result))]).toEqual([{ result: [entry] }, [entry]]);
  const input = { name: 'bakeLoaf', arguments: { minutes: 40 } };
  expect((await client.callTool({ name: 'call_tool', arguments: input })).structuredContent).toEqual({ minutes: 40 });
  expect(await call(client, 'brew')).toBe('brew');
});

it("keeps the catalog's tools, the prompt tools and those named in sight, and all resources", async () => {
  const skills = folder({ 'knead/SKILL.md': skillText('knead') });
  const client = await connect(
    serve({ skills, tools, toolSearch: 'bm25', alwaysVisible: ['brew'], promptTools: true }),
  );
  expect((await listed(client)).join(' ')).toBe(
    'search_skills load_skill read_resource list_resources list_prompts get_prompt brew search_tools call_tool',
  );
  const nothing = await client.callTool({ name: 'search_tools', arguments: { query: 'brew' } });
  expect([nothing.content, nothing.structuredContent]).toEqual([[], { result: [] }]);
  expect(await call(client, 'call_tool', { name: 'list_resources', arguments: null })).toContain(
    'skill://knead/SKILL.md',
  );
});

it.each(faces)('sends any description intact, and a result as a handler altered it ($way, $era)', async ({ open }) => {
  const description = 'Proves "dough" \\ \n 🍞 \ud800';
  const relay = {
    name: 'relay',
    async handler(_, context) {
      const result = await context.callTool('search_tools', { query: 'dough' });
      result.content[0].text = 'Altered.';
      return result;
    },
  };
  const client = await open(serve({ tools: [define('prove', description), relay], toolSearch: 'bm25' }));
  expect(JSON.parse(await call(client, 'search_tools', { query: 'dough' }))).toMatchObject([{ description }]);
  expect(await client.callTool({ name: 'relay' })).toMatchObject({
    content: [{ text: 'Altered.' }],
    structuredContent: { result: [{ description }] },
  });
});

it('neither finds nor calls what a caller could not discover', async () => {
  const hidden = { unlistedTools: [define('pantry', 'Opens it.')], internalTools: [define('till', 'Opens it.')] };
  const client = await connect(serve({ tools, ...hidden, toolSearch: 'bm25' }));
  expect(await found(client, { query: 'opens' })).toEqual([]);
  for (const name of ['pantry', 'till', 'absent'])
    expect(await call(client, 'call_tool', { name })).toBe(
      `Unknown tool: ${name}. Tool "${name}" not found on this server.`,
    );
  for (const name of ['call_tool', 'search_tools'])
    expect(await call(client, 'call_tool', { name })).toContain('cannot be called');
});

it('ranks by names, descriptions and parameters, and follows an update', async () => {
  const server = serve({ tools, toolSearch: 'bm25' });
  const client = await connect(server);
  expect(await found(client, { query: 'oven' })).toEqual(['clean_oven', 'bakeLoaf']);
  expect(await found(client, { query: 'heat' })).toEqual(['bakeLoaf']);
  expect(await found(client, { query: 'CAFÉ' })).toEqual(['brew']);
  server.update({ tools: [define('light_oven', 'Lights it.')] });
  expect(await found(client, { query: 'oven' })).toEqual(['light_oven']);
});

it('takes its settings from the environment, and refuses bad ones', async () => {
  vi.stubEnv('SKILLWAY_TOOL_SEARCH', ' Regex ');
  vi.stubEnv('SKILLWAY_TOOL_SEARCH_MAX_RESULTS', '2');
  expect(await found(await connect(serve({ tools })), { pattern: '.' })).toEqual(['bakeLoaf', 'slice_loaf']);
  expect(await listed(await connect(serve({ tools, toolSearch: 'none' })))).toEqual(namesOf(tools));
  expect(() => serve({ toolSearch: 'fuzzy' })).toThrow('toolSearch must be none, regex or bm25, not "fuzzy".');
  vi.stubEnv('SKILLWAY_TOOL_SEARCH_MAX_RESULTS', '0');
  expect(() => serve({ tools })).toThrow('SKILLWAY_TOOL_SEARCH_MAX_RESULTS must be a whole number');
});

describe('a pattern', () => {
  it("matches anywhere and in any case, in the tools' own order", async () => {
    const client = await connect(serve({ tools, toolSearch: 'regex' }));
    expect(await found(client, { pattern: 'RACKS|loaf' })).toEqual(['bakeLoaf', 'slice_loaf', 'clean_oven']);
    expect(await found(client, { pattern: '^\\w+_\\w+ s' })).toEqual(['slice_loaf']);
    expect(await found(client, { pattern: 'CRÈME' })).toEqual(['brew']);
  });

  it('cannot make a search backtrack, and is explained when it is invalid or too large', async () => {
    const client = await connect(serve({ tools: [define('long', `${'a'.repeat(5000)}!`)], toolSearch: 'regex' }));
    expect(await found(client, { pattern: '(a+)+$' })).toEqual([]);
    expect(await found(client, { pattern: `${'a*a?'.repeat(20)}$x` })).toEqual([]);
    expect(await call(client, 'search_tools', { pattern: '(unclosed' })).toMatch(/^\[\]\n.*`\(unclosed`.*RE2/);
    expect(await call(client, 'search_tools', { pattern: 'a'.repeat(501) })).toContain('at most 500 characters');
    expect(await call(client, 'search_tools', { pattern: 'a{999}b{999}c{999}' })).toContain('limit of 2000');
  });
});
