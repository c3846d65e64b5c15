// The real default model, from the hub.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../server/faces.js';
import { bin, skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';

const SKILLS = {
  presentations: 'Designs slide decks with a clear layout and speaker notes.',
  spreadsheets: 'Builds workbooks with formulas, pivot tables and charts.',
  travel: 'Plans itineraries, and compares flights and hotels.',
  recipes: 'Suggests dishes and cooking steps from the ingredients at hand.',
  fitness: 'Writes exercise programmes for strength and endurance training.',
  gardening: 'Advises on sowing, pruning and watering plants.',
};

/** It shares no word with any skill. */
const REQUEST = 'my roses are wilting';

test('with no set-up, an MCP client is answered at once by words and soon by meaning', async () => {
  const files = Object.entries(SKILLS).map(([name, text]) => [
    `${name}/SKILL.md`,
    skillText(name, text, { body: text }),
  ]);
  const [skills, home] = [folder(Object.fromEntries(files)), folder()];
  const env = { ...process.env, HOME: home, LOCALAPPDATA: home, SKILLWAY_EMBEDDINGS: '' };
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [bin, 'serve', skills],
    env,
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr.on('data', (chunk) => (stderr += chunk));
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const best = async (query) => /skill:\/\/(\w+)/.exec(await call(client, 'search_skills', { query }))?.[1];

  expect([await best('compare flights'), await best(REQUEST)]).toEqual(['travel', undefined]);
  await expect.poll(() => best(REQUEST), { timeout: 120_000, interval: 200 }).toBe('gardening');
  expect(stderr).toMatch(/Fetching the embedding model Xenova\/all-MiniLM-L6-v2 .*--embeddings off/);

  // What the server fetched and built serves a command, with no network.
  const offline = { ...env, HF_HUB_OFFLINE: '1', SKILLWAY_FROM: skills };
  const { stdout } = await skillway(['search', 'what should I make for dinner', '--json'], { env: offline });
  expect(JSON.parse(stdout)).toMatchObject({ searchMode: { by: 'meaning' }, suggestions: ['recipes'] });
});
