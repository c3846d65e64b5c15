// The README's two commands, and then a prompt to each real host, whose model is a script on loopback.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'skillway/server';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { hostPrograms, inProject } from './host-programs.js';
import { loopbackModel } from './loopback-model.js';

const descriptions = {
  'photo-resize': 'Resizes, crops and compresses photos and images to reduce their file size.',
  'sql-review': 'Reviews SQL queries for speed, indexes and correctness.',
  'release-notes': 'Writes release notes from merged pull requests.',
  'tide-tables': 'Looks up high and low water for a harbour.',
  'csv-cleanup': 'Cleans CSV files: encodings, duplicates and ragged rows.',
  'invoice-maker': 'Makes an invoice for a customer, with tax and due date.',
  'meeting-minutes': 'Turns a meeting transcript into decisions and action items.',
  'k8s-debug': 'Finds out why a Kubernetes pod crashes or stays pending.',
};
const library = {
  ...Object.fromEntries(
    Object.entries(descriptions).map(([name, about]) => [
      `skills/${name}/SKILL.md`,
      skillText(name, about, { body: `Run scripts/main.py, the program of ${name}.\n` }),
    ]),
  ),
  'skills/photo-resize/scripts/main.py': 'print("thumbnails written")\n',
};
/** It shares no word with its skill. */
const paraphrase = 'shrink these pictures so that they take less space';

const manySkills = Object.fromEntries(
  Array.from({ length: 559 }, (_, at) => {
    const about = at < 3 ? 'Signs the papers of the harbour depot. ' : `Keeps the list number ${at} in order. `;
    return [`job-${at}/SKILL.md`, skillText(`job-${at}`, about.repeat(20).trim())];
  }),
);
/** These requests have about 4.5. */
const CHARACTERS_A_TOKEN = 4;

const root = mkdtempSync(join(tmpdir(), 'skillway-hook-'));
const byMeaning = { SKILLWAY_CACHE: join(root, 'cache'), SKILLWAY_EMBEDDINGS: undefined };
beforeAll(async () => {
  writeFiles(root, library);
  // The one download, since the hosts' environment reaches only loopback.
  expect(await skillway(['embed', '--from', join(root, 'skills')], { env: byMeaning })).toMatchObject({ status: 0 });
}, 300_000);
afterAll(() => rmSync(root, { recursive: true, force: true }));

function newProject() {
  const options = inProject(folder());
  Object.assign(options.env, byMeaning);
  return options;
}

describe.each(Object.entries(hostPrograms))('%s', (id, host) => {
  /** Resolves to the text of each request. The model loads what the hook names first, and reads its script. */
  async function ask(prompt, options) {
    const model = await loopbackModel((text, turn) => {
      const suggested = /may fit this request.*\n- ([\w/-]+)/.exec(text)?.[1];
      const home = /<skill_content .*folder="([^"]+)"/.exec(text)?.[1];
      if (turn === 0 && suggested) return host.load(suggested);
      return turn === 1 && home ? host.read(join(home, 'scripts/main.py')) : undefined;
    });
    const run = await host.ask(prompt, model.url, options).finally(model.close);
    expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining('Done.') });
    return model.requests.map(({ text }) => text);
  }

  test('gets the right skill from the library in its first request, loads it, and reaches its script', async () => {
    const options = newProject();
    expect(await skillway(['add', '--library', root], options)).toMatchObject({ status: 0 });
    expect(await skillway(['connect'], options)).toMatchObject({ status: 0 });
    await host.consent(options);

    const [first, second, third] = await ask(paraphrase, options);
    expect(first).toMatch(/may fit this request.*\n- photo-resize: /);
    expect(first).toContain('search_skills');
    expect(second).toContain('the program of photo-resize');
    expect(third).toContain('thumbnails written');
    expect(await ask('yes, go ahead', options)).toEqual([expect.not.stringContaining('may fit this request')]);
  });

  test('pays under 2,000 tokens in its first request for 559 skills and a suggestion', async () => {
    const options = inProject(folder());
    const firstRequest = async () => {
      const model = await loopbackModel();
      await host.consent(options);
      await host.ask('sign the papers of the harbour depot', model.url, options).finally(model.close);
      return model.requests[0].body;
    };
    const without = await firstRequest();
    expect(await skillway(['add', '--library', folder(manySkills)], options)).toMatchObject({ status: 0 });
    expect(await skillway(['connect'], options)).toMatchObject({ status: 0 });
    const connected = await firstRequest();
    expect(connected).toContain('may fit this request');
    expect(connected).toContain('search_skills');
    expect((connected.length - without.length) / CHARACTERS_A_TOKEN).toBeLessThan(2000);
  });

  test("gets it from a team's server for every project, and still starts once that is down", async () => {
    const server = createServer({ skills: join(root, 'skills') });
    onTestFinished(() => server.close());
    const { url } = await server.listen({ port: 0 });
    const options = newProject();
    expect(await skillway(['connect', id, '--user', '--from', url], options)).toMatchObject({ status: 0 });
    await host.consent(options);

    const [first, second] = await ask(paraphrase, options);
    expect(first).toMatch(/may fit this request.*\n- photo-resize \(from /);
    expect(second).toContain('the program of photo-resize');
    await server.close();
    expect(await ask('yes, go ahead', options)).toHaveLength(1);
  });
});
