// A program that esbuild has bundled, run where no package is installed.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { runProgram } from './support/command.js';
import { folder, skillText } from './support/folders.js';
import { tinyModel } from './support/tiny-model.js';

const PROGRAM = `
  import { openSkills } from 'skillway';
  import { openWorkspace, SkillRunner } from 'skillway/agent';
  import { connectTo, listSkills } from 'skillway/client';
  import { createServer } from 'skillway/server';
  import { scriptedModel } from 'skillway/testing';

  async function embed(source, model) {
    const skills = await openSkills(source + '/job-7', { embeddings: model });
    await skills.embed();
    if (skills.searchMode.by !== 'meaning') throw new Error('It searches by words.');
    await skills.close();
  }

  async function main(source, model) {
    const skills = await openSkills(source);
    const server = createServer({ skills: source });
    const { url, consoleUrl } = await server.listen({ port: 0 });
    const client = await connectTo(url);
    const failure = (work) => work.then(() => 'none', (error) => error.message + ' ' + error.hint);
    console.log(JSON.stringify({
      opened: skills.list().length,
      served: (await listSkills(client)).length,
      page: await (await fetch(consoleUrl)).text(),
      answer: (await new SkillRunner({ llm: scriptedModel('Done.'), skills }).run('/job-7 Go')).output,
      embeddings: await failure(embed(source, model)),
      workspace: await failure(openWorkspace('work')),
    }));
    await client.close();
    await Promise.all([server.close(), skills.close()]);
  }
  main(...process.argv.slice(2));`;

const REQUIRE =
  "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);";

test.each([
  ['esm', 'app.mjs', REQUIRE],
  ['cjs', 'app.cjs', ''],
])('a bundle in %s opens, serves and runs a catalog large enough for the worker', async (format, name, js) => {
  const jobs = Array.from({ length: 450 }, (_, n) => [`job-${n}/SKILL.md`, skillText(`job-${n}`)]);
  const cwd = folder({ 'package.json': '{ "type": "commonjs" }' });
  await build({
    stdin: { contents: PROGRAM, resolveDir: import.meta.dirname },
    outfile: join(cwd, name),
    bundle: true,
    platform: 'node',
    format,
    banner: { js },
    logLevel: 'error',
  });
  const args = [name, folder(Object.fromEntries(jobs)), folder(tinyModel())];
  const { stdout, ...rest } = await runProgram(process.execPath, args, { cwd });
  expect(rest).toEqual({ status: 0, stderr: '' });
  expect(JSON.parse(stdout)).toEqual({
    opened: 450,
    served: 450,
    page: expect.stringMatching(/^<!doctype html>/i),
    answer: 'Done.',
    embeddings: expect.stringContaining(`node_modules/skillway/dist/embedder to ${join(cwd, 'embedder')}`),
    workspace: expect.stringContaining('--external:skillway'),
  });

  cpSync(join(import.meta.dirname, '../dist/embedder'), join(cwd, 'embedder'), { recursive: true });
  expect(JSON.parse((await runProgram(process.execPath, args, { cwd })).stdout).embeddings).toBe('none');
});
