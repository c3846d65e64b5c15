// Syncs 1,000 skills over loopback HTTP from one warm `skillway serve`, into an empty folder and then again with
// nothing changed. Each client runs in a fresh process and times only its own call, after it has connected.
// FastMCP's client is the one that `.ci/install-peers` installs; without it, that comparison is left out.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { firstSkills, scratch } from '../inputs.js';
import { bin, median } from '../timing.js';

const SKILLS = 1000;
const ROUNDS = 3;
const python = join(import.meta.dirname, '../../test/interop/.conda/bin/python');

const OURS = `
import { connectTo, syncSkills } from ${JSON.stringify(new URL('../../dist/client/index.js', import.meta.url).href)};
const [url, target] = process.argv.slice(1);
const client = await connectTo(url);
const start = performance.now();
await syncSkills(client, target, { overwrite: true });
console.log(performance.now() - start);
await client.close();
`;

const FASTMCP = `
import asyncio, sys, time
from fastmcp import Client
from fastmcp.utilities.skills import sync_skills

async def main():
    async with Client(sys.argv[1]) as client:
        start = time.perf_counter()
        await sync_skills(client, sys.argv[2], overwrite=True)
        print((time.perf_counter() - start) * 1000)

asyncio.run(main())
`;

async function timed(program, args) {
  const env = { ...process.env, FASTMCP_CHECK_FOR_UPDATES: 'off' };
  const { stdout } = await promisify(execFile)(program, args, { env });
  const count = readdirSync(args.at(-1)).length;
  if (count < SKILLS * 0.95) throw new Error(`${program} synced only ${count} skills.`);
  return Number(stdout);
}

async function urlOf(server) {
  let said = '';
  while (!/http:\S+\/mcp/.test(said))
    said += await once(server.stderr, 'data', { signal: AbortSignal.timeout(60_000) });
  server.stderr.resume();
  return /http:\S+\/mcp/.exec(said)[0];
}

export default async function ({ skills, report }) {
  const args = [
    bin,
    'serve',
    firstSkills(skills(), SKILLS),
    '--http',
    '--port',
    '0',
    '--usage',
    join(scratch(), 'usage.jsonl'),
  ];
  const server = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  try {
    const url = await urlOf(server);
    const ours = (target) => timed(process.execPath, ['--input-type=module', '-e', OURS, url, target]);
    await ours(scratch());
    const [first, again, peer] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      const targets = [scratch(), scratch()];
      first.push(await ours(targets[0]));
      again.push(await ours(targets[0]));
      if (existsSync(python)) peer.push(await timed(python, ['-c', FASTMCP, url, targets[1]]));
      for (const target of targets) rmSync(target, { recursive: true });
    }
    const comparison = peer.length > 0 && { peer: "FastMCP's `sync_skills`", theirs: median(peer) };
    report({ work: '`syncSkills` of 1,000 skills', unit: 'ms', ours: median(first), ...comparison });
    report({
      work: '`syncSkills` with nothing changed',
      unit: 'ms',
      ours: median(again),
      peer: 'Its first run',
      theirs: median(first),
    });
  } finally {
    server.kill();
    await once(server, 'close');
  }
}
