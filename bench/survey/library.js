// The library's entry points, called in this process.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { LLMClient, SkillAgent, SkillDispatcher, SkillLoader, SkillRunner } from '../../dist/agent/index.js';
import { connectTo, downloadSkill, getSkillManifest, listSkills, syncSkills } from '../../dist/client/index.js';
import * as toolkit from '../../dist/format/index.js';
import { openSkills } from '../../dist/skills/index.js';
import { scratch } from '../inputs.js';
import { hugeText, MOST_COPIED, patch, queries } from './catalog.js';
import { withModel } from './model.js';
import { withServer } from './server.js';

async function withSkills(sources, work) {
  const opened = await openSkills(sources, { embeddings: process.env.SKILLWAY_EMBEDDINGS });
  await work(opened).finally(() => opened.close());
}

async function timeEach(time, calls, options) {
  for (const [work, call] of Object.entries(calls)) await time(work, call, options);
}

const forEachQuery = (work, call) =>
  Object.fromEntries(Object.entries(queries).map(([kind, query]) => [`${work}, ${kind}`, () => call(query)]));

export async function skills({ sources }, time) {
  await time('openSkills', () => withSkills(sources, async () => {}));
  await withSkills(sources, (catalog) =>
    timeEach(time, {
      ...forEachQuery('search', (query) => catalog.search(query)),
      ...forEachQuery('suggest', (query) => catalog.suggest(query)),
      ...forEachQuery('route', (query) => catalog.route(query)),
      list: () => catalog.list(),
      get: () => catalog.get('deep'),
      where: () => catalog.where(({ id }) => id < 'm').search(queries.short),
      tools: () => catalog.tools(),
      instructions: () => catalog.instructions(),
      'load, 4 MiB': () => catalog.load('huge'),
      'files, 500': () => catalog.files('wide'),
      read: () => catalog.read('wide', 'references/7.md'),
      refresh: () => catalog.refresh(),
    }),
  );
}

/** Functions of one text get the 4 MiB file, and those of many skills the whole catalog. */
export async function format({ sources }, time) {
  const text = hugeText();
  const edited = text
    .split('\n')
    .map((line, at) => (at % 100 === 99 ? line.toUpperCase() : line))
    .join('\n');
  const files = [{ name: 'SKILL.md', content: text }];
  const { properties, body } = toolkit.parseSkillContent(text);
  const made = toolkit.createSkillPatch(text, edited);
  await withSkills(sources, (catalog) => {
    const all = catalog.list().map(({ id, description, path }) => ({
      name: id,
      description,
      location: path,
      body: description,
      resources: [],
    }));
    return timeEach(time, {
      readSkill: () => toolkit.readSkill(text),
      parseSkillContent: () => toolkit.parseSkillContent(text),
      parseFrontmatter: () => toolkit.parseFrontmatter(text),
      extractBody: () => toolkit.extractBody(text),
      readSkillProperties: () => toolkit.readSkillProperties(files),
      extractResourceLinks: () => toolkit.extractResourceLinks(body),
      validateSkillContent: () => toolkit.validateSkillContent(text),
      findSkillIssues: () => toolkit.findSkillIssues(text),
      validateSkillEntries: () => toolkit.validateSkillEntries(files),
      validateSkillProperties: () => toolkit.validateSkillProperties(properties),
      estimateTokens: () => toolkit.estimateTokens(text),
      diffSkillContent: () => toolkit.diffSkillContent(text, edited),
      createSkillPatch: () => toolkit.createSkillPatch(text, edited),
      validateSkillPatch: () => toolkit.validateSkillPatch(made),
      applySkillPatch: () => toolkit.applySkillPatch(text, patch),
      toPrompt: () => toolkit.toPrompt(all),
      skillsPrompt: () => toolkit.skillsPrompt(all, { budget: 1500 }),
      toDisclosurePrompt: () => toolkit.toDisclosurePrompt(all),
      toReadToolSchema: () => toolkit.toReadToolSchema(all),
      handleSkillRead: () => toolkit.handleSkillRead(all, { name: 'wide' }),
    });
  });
}

export async function agent({ sources }, time) {
  await withModel(async (baseURL) => {
    const llm = new LLMClient({ model: 'm', baseURL });
    await time('LLMClient.think', () => llm.think([{ role: 'user', content: queries.short }]));
    await withSkills(sources, async (catalog) => {
      const runner = new SkillRunner({ llm, skills: catalog });
      const mate = new SkillAgent({ name: 'mate', llm, skills: catalog });
      await timeEach(time, {
        'new SkillAgent': () => new SkillAgent({ name: 'mate', llm, skills: catalog }),
        ...forEachQuery('SkillRunner.run', (query) => runner.run(query)),
        'runSkill, 4 MiB': () => runner.runSkill('huge', queries.short),
        'runSkill, 500 files': () => runner.runSkill('wide', queries.short),
        'SkillAgent.run': () => mate.run(queries.short),
        listSkills: () => mate.listSkills(),
        describeAll: () => mate.skillRegistry.describeAll(),
      });
    });
    let loaded;
    await time('SkillLoader.fromDirectory', async () => {
      loaded = await SkillLoader.fromDirectory(sources[0], { onDiagnostic() {} });
    });
    const dispatcher = new SkillDispatcher(SkillLoader.toRegistry(loaded), llm);
    await time('dispatch, in memory', () => dispatcher.dispatch(queries.short));
  });
}

export async function client(catalog, time) {
  await withServer(catalog, async ({ url }) => {
    await time('connectTo', async () => (await connectTo(url.href)).close());
    const remote = await connectTo(url.href);
    const target = join(scratch(), 'skills');
    const prepare = () => rmSync(target, { recursive: true, force: true });
    const calls = {
      listSkills: () => listSkills(remote),
      'getSkillManifest, 500 files': () => getSkillManifest(remote, 'wide'),
      downloadSkill: () => downloadSkill(remote, 'deep', target),
      'downloadSkill, 4 MiB': () => downloadSkill(remote, 'huge', target),
      'downloadSkill, 500 files': () => downloadSkill(remote, 'wide', target),
    };
    try {
      await timeEach(time, calls, { prepare });
      if (catalog.size > MOST_COPIED) return;
      await time('syncSkills', () => syncSkills(remote, target), { prepare });
      await time('syncSkills, no change', () => syncSkills(remote, target, { overwrite: true }));
    } finally {
      prepare();
      await remote.close();
    }
  });
}
