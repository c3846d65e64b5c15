// The agent gives its model a skill as a host would.
import { LLMClient, SkillAgent } from 'skillway/agent';
import { expect, test } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { modelServer } from './model-server.js';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const read = (uri) => ({ calls: [{ name: 'read_resource', input: { uri } }] });

/** The messages of each request that the model gets. */
async function run(body, files, replies) {
  const skills = await opened(folder({ 'tides/SKILL.md': skillText('tides', 'Tides.', { body }), ...files }));
  const { baseURL, requests } = await modelServer(replies);
  await new SkillAgent({ name: 'test', llm: new LLMClient({ model: 'm', baseURL }), skills }).run('/tides Brest noon');
  return requests.map((request) => request.body.messages);
}

test.each([{}, { 'tides/notes.md': 'Notes.' }])(
  'arguments are filled in, and commands explained: %j',
  async (files) => {
    const [[system]] = await run('At $1 in $ARGUMENTS[0], on !`date`.', files, ['Done.']);
    expect(system.content).toMatch(/At noon in Brest[^]*were not run/);
  },
);

test('a link to a sibling is followed', async () => {
  const moon = { 'moon/SKILL.md': skillText('moon'), 'moon/phases.md': 'Four.' };
  const requests = await run('See [phases](../moon/phases.md).', moon, [read('../moon/phases.md#full'), 'Done.']);
  expect(requests[1].at(-1).content).toBe('Four.');
});

test('a picture is shown as an image, and left out for a model that refuses it', async () => {
  const replies = [read('./chart.png'), { status: 400, message: 'No images.' }, 'Done.'];
  const [, shown, without] = await run('See the chart.', { 'tides/chart.png': { base64: PNG } }, replies);
  expect(shown.at(-1).content).toEqual([{ type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } }]);
  expect(without.at(-1)).toMatchObject({ role: 'tool', content: expect.stringContaining('cannot be shown') });
});
