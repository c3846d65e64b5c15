import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { openSkills } from 'skillway';
import { SkillRunner } from 'skillway/agent';
import { checkSkills } from 'skillway/authoring';
import { listSkills } from 'skillway/client';
import { parseSkillContent } from 'skillway/format';
import { tool, z } from 'skillway/framework';
import { createServer } from 'skillway/server';
import { connect, scriptedModel } from 'skillway/testing';

// The main job, through the installed command, with enough skills for the indexing workers.
for (let n = 0; n < 900; n++) {
  mkdirSync(`filler/filler-${n}`, { recursive: true });
  writeFileSync(`filler/filler-${n}/SKILL.md`, `---\nname: filler-${n}\ndescription: Fills place ${n}.\n---\n`);
}
const client = new Client({ name: 'stranger', version: '1' });
await client.connect(
  new StdioClientTransport({
    command: 'node_modules/.bin/skillway',
    args: ['serve', 'skills', 'filler', '--embeddings', 'off'],
  }),
);
const call = async (name: string, input: Record<string, unknown>) =>
  JSON.stringify(await client.callTool({ name, arguments: input }));
assert.match(await call('search_skills', { query: 'draft a changelog' }), /release-notes/);
assert.match(await call('load_skill', { name: 'release-notes' }), /references\/template\.md/);
assert.match(await call('read_resource', { uri: 'skill://release-notes/references/template.md' }), /To upgrade/);
await client.close();

// Each entry point, with its types.
const skills = await openSkills('skills');
const text = new TextDecoder().decode(await skills.read('sql-review', 'SKILL.md'));
assert.equal(parseSkillContent(text).properties.name, 'sql-review');
assert.deepEqual((await checkSkills(['skills'])).findings, []);
const runner = new SkillRunner({ llm: scriptedModel(['Add an index.']), skills });
assert.equal((await runner.run('/sql-review Why is this slow?')).output, 'Add an index.');

const shout = tool({ name: 'shout', inputSchema: { word: z.string() }, execute: ({ word }) => word.toUpperCase() });
const server = createServer({ skills, tools: [shout] });
const local = await connect(server);
assert.equal((await listSkills(local)).length, skills.list().length);
assert.match(JSON.stringify(await local.callTool({ name: 'shout', arguments: { word: 'ahoy' } })), /AHOY/);
const { url } = await server.listen({ port: 0 });
assert.match(await (await fetch(new URL('/', url))).text(), /<title>skillway/);
await server.close();
await skills.close();
console.log(`The package works on Node ${process.version}.`);
