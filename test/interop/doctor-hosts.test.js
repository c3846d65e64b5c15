// What `doctor` predicts, against the prompts that the real programs build.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { relative } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { imperfectSkills, manySkills, under } from '../hosts/imperfect-skills.js';
import { skillway } from '../support/command.js';
import { folder } from '../support/folders.js';
import { inProject } from './host-programs.js';
import { runPeer } from './peers.js';

const SKILLS = '.agents/skills';

/** Each gives the entries of the host's listing: `{ name, location, isDescribed, text }`. */
const listings = {
  async codex(options) {
    const { stdout } = await runPeer('codex', ['debug', 'prompt-input'], options);
    const prompt = JSON.parse(stdout)
      .flatMap(({ content }) => content ?? [])
      .map(({ text }) => text)
      .join('\n');
    const [, root] = /`(r\d+)` = `.*\.agents\/skills`/.exec(prompt);
    const entries = prompt.matchAll(new RegExp(`^- (.*?): (.*)\\(file: ${root}/(.*)\\)\n`, 'gm'));
    return Array.from(entries, ([text, name, about, location]) => ({ name, location, isDescribed: !!about, text }));
  },

  async opencode({ cwd, env }) {
    const prompts = [];
    const model = createServer(async (request, response) => {
      prompts.push(...(await json(request)).messages.map(({ content }) => content));
      response.writeHead(400).end();
    });
    await once(model.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => model.close().closeAllConnections());
    const options = { baseURL: `http://127.0.0.1:${model.address().port}/v1` };
    const provider = { local: { npm: '@ai-sdk/openai-compatible', options, models: { model: {} } } };
    const config = JSON.stringify({ model: 'local/model', enabled_providers: ['local'], provider });
    await runPeer('opencode', ['run', 'hello'], { cwd, env: { ...env, OPENCODE_CONFIG_CONTENT: config } });

    const entry =
      / *<skill>\s*<name>(.*)<\/name>\s*<description>([^<]*)<.*\s*<location>(.*)<\/location>\s*<\/skill>\n/g;
    return Array.from(prompts.join('\n').matchAll(entry))
      .filter((match) => match[3].startsWith(cwd))
      .map(([text, name, about, path]) => ({ name, location: locationOf(path, cwd), isDescribed: !!about, text }));
  },
};

const locationOf = (path, project) => relative(`${project}/${SKILLS}`, path);

test.each([
  ['codex', 'imperfect skills', imperfectSkills],
  ['codex', 'more skills than its budget', manySkills],
  ['opencode', 'imperfect skills', imperfectSkills],
  ['opencode', 'many skills', manySkills],
])('%s lists what doctor says it will, of %s', async (host, _, skills) => {
  const options = inProject(folder(under(SKILLS, skills)));
  const real = await listings[host](options);
  const [predicted] = JSON.parse((await skillway(['doctor', '--hosts', host, '--json'], options)).stdout).hosts;

  const shown = predicted.skills
    .filter(({ state }) => state === 'described' || state === 'name-only')
    .map(({ path, name, state }) => [locationOf(path, options.cwd), name, state === 'described'].join());
  expect(real.length).toBeGreaterThan(10);
  expect(shown.sort()).toEqual(
    real.map(({ location, name, isDescribed }) => [location, name, isDescribed].join()).sort(),
  );
  const characters = real.reduce((sum, { text }) => sum + text.length, 0);
  expect(Math.abs(predicted.tokens / (characters / 4) - 1)).toBeLessThan(0.1);
});
