// Ten times the skills: 100,000 generated ones against 10,000, the median of three starts. Time is from spawning `serve --http` to
// the first search result, without and then with a cache; memory is the resident set two seconds later. Last, the
// official skills client, with default options, lists the whole catalog. It needs about 2 GB of disk.
import { setTimeout } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { generatedRequests, generatedSkills, scratch } from '../inputs.js';
import { onHttp, search, skillway, using } from '../servers/drive.js';
import { median, milliseconds } from '../timing.js';

async function listAll(url, count) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(url));
  const { skills } = await new SkillsClient(client).list().finally(() => client.close());
  if (skills.length !== count) throw new Error(`${skills.length} of ${count} skills were listed.`);
}

async function measure(count) {
  const args = skillway(generatedSkills(count), '--http', '--port', '0');
  const samples = new Map();
  const note = (work, unit, value) => samples.set(work, [unit, [...(samples.get(work)?.[1] ?? []), value]]);
  for (const round of [1, 2, 3]) {
    const env = { SKILLWAY_CACHE: scratch() };
    for (const state of ['no cache', 'warm cache']) {
      const start = performance.now();
      await using([onHttp(args, env)], async (server) => {
        await server.ask('tools/call', search(generatedRequests(1)[0]));
        note(`start to first search result, ${state}`, 'ms', performance.now() - start);
        await setTimeout(2000);
        note(`memory, ${state}`, 'MB', (await server.usage()).megabytes);
        if (round === 3 && state === 'warm cache')
          note('skills/list, all pages', 'ms', await milliseconds(() => listAll(server.url, count)));
      });
    }
  }
  return Object.fromEntries(Array.from(samples, ([work, [unit, values]]) => [work, [unit, median(values)]]));
}

export default async function ({ report }) {
  const small = await measure(10_000);
  for (const [work, [unit, ours]] of Object.entries(await measure(100_000)))
    report({
      work: `100,000 skills: ${work}`,
      unit,
      ours,
      peer: 'Ten times ours at 10,000',
      theirs: small[work][1] * 10,
    });
}
