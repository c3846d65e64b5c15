// Start-up on stdio: wall time from spawning the process to an answer, the median of rounds taken in turns. Files are
// in the system's cache for all. "No cache" has an empty cache folder, which the run fills. The SDK's loader answers
// nothing before it has loaded, so its first answer is the handshake. Memory is the resident set two seconds after
// the first search.
import { setTimeout } from 'node:timers/promises';
import { firstSkills, scratch } from '../inputs.js';
import { onStdio, peer, search, skillway, using } from '../servers/drive.js';
import { inTurns } from '../timing.js';

function timeTo(args, env, ask) {
  const start = performance.now();
  return using([onStdio(args, env)], async (server) => {
    await ask?.(server);
    return performance.now() - start;
  });
}

export default async function ({ skills, requests, report }) {
  const folder = skills();
  const [query] = requests();
  const searched = (server) => server.ask('tools/call', search(query));
  const listed = (server) => server.ask('tools/list');
  const emptyCache = () => ({ SKILLWAY_CACHE: scratch() });

  const warmCache = emptyCache();
  for (const state of ['no cache', 'warm cache']) {
    await using([onStdio(skillway(folder), warmCache)], async (server) => {
      await searched(server);
      await setTimeout(2000);
      report({ work: `Memory after start, ${state}`, unit: 'MB', ours: (await server.usage()).megabytes });
    });
  }

  const first = await inTurns(3, {
    sdk: () => timeTo(peer('sdk-skills', folder)),
    'no cache': () => timeTo(skillway(folder), emptyCache(), searched),
    'warm cache': () => timeTo(skillway(folder), warmCache, searched),
  });
  for (const state of ['no cache', 'warm cache']) {
    const work = `Start to first search result, ${state}`;
    report({ work, unit: 'ms', ours: first[state], peer: 'SDK loadSkills', theirs: first.sdk });
  }

  const few = firstSkills(folder, 3);
  const tools = await inTurns(9, {
    sdk: () => timeTo(peer('sdk-empty'), {}, listed),
    '3 skills': () => timeTo(skillway(few), emptyCache(), listed),
    'all skills, no cache': () => timeTo(skillway(folder), emptyCache(), listed),
  });
  for (const size of ['3 skills', 'all skills, no cache']) {
    const work = `Start to tools/list, ${size}`;
    report({ work, unit: 'ms', ours: tools[size], peer: 'An empty SDK server', theirs: tools.sdk });
  }
}
