// What a host pays each time it starts a server, and what a server costs once the system has no watches left.
// The repositories are local, so the network, which a first answer no longer waits for, adds nothing to either side.
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { firstSkills, scratch } from '../inputs.js';
import { onStdio, search, skillway, using } from '../servers/drive.js';
import { inTurns } from '../timing.js';

const IDLE_SECONDS = 40;
const emptyCache = () => ({ SKILLWAY_CACHE: scratch() });

function repositoriesOf(folder, count) {
  return Array.from({ length: count }, (_, part) => {
    const root = scratch();
    for (const name of readdirSync(folder).filter((_, at) => at % count === part))
      cpSync(join(folder, name), join(root, name), { recursive: true });
    for (const command of ['init', 'add .', 'commit -m skills'])
      execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@localhost', ...command.split(' ')], {
        cwd: root,
        stdio: 'ignore',
      });
    return `git+${pathToFileURL(root).href}`;
  });
}

async function cachedRepositories(all, searched, report) {
  const folder = firstSkills(all, 560);
  const cache = emptyCache();
  const timeTo = (sources) => () => {
    const start = performance.now();
    return using([onStdio(skillway(...sources), cache)], (server) =>
      searched(server).then(() => performance.now() - start),
    );
  };
  const contenders = { git: timeTo(repositoriesOf(folder, 5)), folder: timeTo([folder]) };
  await inTurns(1, contenders);
  const { git: ours, folder: theirs } = await inTurns(7, contenders);
  report({
    work: 'First search result, 560 skills in five cached git sources',
    unit: 'ms',
    ours,
    peer: 'The same in a folder',
    theirs,
  });
}

async function eightServers(folder, searched, report) {
  const cpuOf = (count, cache) =>
    using(
      Array.from({ length: count }, () => onStdio(skillway(folder), cache)),
      async (...servers) => {
        const used = await Promise.all(servers.map((server) => searched(server).then(server.usage)));
        return used.reduce((sum, { cpu }) => sum + cpu / 1e6, 0);
      },
    );
  const cache = emptyCache();
  const cold = await cpuOf(1, cache);
  const { warm } = await inTurns(3, { warm: () => cpuOf(1, cache) });
  const ours = await cpuOf(8, emptyCache());
  report({
    work: 'CPU of eight servers that start together',
    unit: 's',
    ours,
    peer: 'One cold start and seven warm',
    theirs: cold + 7 * warm,
  });
}

async function withoutWatches(folder, searched, report) {
  const fault = new URL('../../test/support/no-watches.js', import.meta.url).href;
  await using([onStdio(skillway(folder), { NODE_OPTIONS: `--import ${fault}` })], async (server) => {
    await searched(server);
    await setTimeout(5000);
    const before = await server.usage();
    await setTimeout(IDLE_SECONDS * 1000);
    const ours = ((await server.usage()).cpu - before.cpu) / (IDLE_SECONDS * 1e4);
    report({
      work: `Idle server with no watches left, ${readdirSync(folder).length} skills`,
      unit: '% of a core',
      ours,
    });
  });
}

export default async function ({ skills, requests, report }) {
  const [query] = requests();
  const searched = (server) => server.ask('tools/call', search(query));
  await cachedRepositories(skills(), searched, report);
  await eightServers(skills(), searched, report);
  await Promise.all([skills(), firstSkills(skills(), 600)].map((folder) => withoutWatches(folder, searched, report)));
}
