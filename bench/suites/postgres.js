// PostgreSQL as the source, on loopback. Start is wall time from spawning `serve --http` to the first search result,
// the median of rounds taken in turns with the folder, which also holds the few skills that `publish` skips. Memory is
// the resident set once a replica has had three seconds to fetch its files. Then one skill is edited and published,
// with the whole folder, three times: the clock runs from the commit, which a listener here is told of, until the slowest of three replicas,
// asked every 10 ms, serves the new text. What is stored is the growth of the table of files.
import { once } from 'node:events';
import { appendFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import { CHANNEL } from '../../dist/database/versions.js';
import { runProgram } from '../../test/support/command.js';
import { sql, startPostgres } from '../../test/interop/postgres-server.js';
import { firstSkills, scratch } from '../inputs.js';
import { onHttp, search, skillway, using } from '../servers/drive.js';
import { bin, inTurns, median, milliseconds } from '../timing.js';

const serve = (source, cache) => onHttp(skillway(source, '--http', '--port', '0'), { SKILLWAY_CACHE: cache });

async function publish(folder, url) {
  const { status, stderr } = await runProgram(process.execPath, [
    bin,
    'publish',
    folder,
    '--to',
    url,
    '--skip-invalid',
  ]);
  if (status !== 0) throw new Error(stderr);
}

async function starts({ folder, url, query, report }) {
  const warm = scratch();
  const timeTo = (source, cache) => {
    const start = performance.now();
    return using([serve(source, cache)], async (server) => {
      await server.ask('tools/call', search(query));
      return performance.now() - start;
    });
  };
  for (const source of [folder, url]) await timeTo(source, warm);
  for (const [state, cache] of Object.entries({ 'no cache': scratch, 'warm cache': () => warm })) {
    const { ours, theirs } = await inTurns(3, {
      ours: () => timeTo(url, cache()),
      theirs: () => timeTo(folder, cache()),
    });
    report({
      work: `Replica: start to first search result, ${state}`,
      unit: 'ms',
      ours,
      peer: 'From the folder',
      theirs,
    });
  }
  return warm;
}

async function untilServed(replica, name, text) {
  for (let asked = 0; asked < 1000; asked++) {
    const { contents } = await replica.ask('resources/read', { uri: `skill://${name}/SKILL.md` });
    if (contents[0].text.includes(text)) return;
    await setTimeout(10);
  }
  throw new Error('A replica did not follow.');
}

async function edits({ folder, url, report }, replicas) {
  const [name] = readdirSync(folder).sort();
  const file = join(folder, name, 'SKILL.md');
  const storedBytes = async () => Number((await sql(url, 'select sum(length(deflated)) from skillway.blobs'))[0].sum);
  const listener = new pg.Client(url);
  await listener.connect();
  await listener.query(`listen ${CHANNEL}`);
  const [delays, stored] = [[], []];
  try {
    for (let round = 0; round < 3; round++) {
      const [text, before] = [`Edit number ${round}.`, await storedBytes()];
      appendFileSync(file, `\n${text}\n`);
      const followed = () => Promise.all(replicas.map((replica) => untilServed(replica, name, text)));
      const timed = once(listener, 'notification').then(() => milliseconds(followed));
      await publish(folder, url);
      delays.push(await timed);
      stored.push((await storedBytes()) - before);
    }
  } finally {
    await listener.end();
  }
  report({
    work: 'One changed skill: stored',
    unit: 'bytes',
    ours: median(stored),
    peer: 'The changed file',
    theirs: statSync(file).size,
  });
  report({ work: 'One changed skill: commit to three replicas', unit: 'ms', ours: median(delays) });
  report({ work: 'One changed skill: commit to three replicas, slowest', unit: 'ms', ours: Math.max(...delays) });
}

export default async function ({ skills, requests, report }) {
  const postgres = await startPostgres();
  try {
    const [folder, url, [query]] = [firstSkills(skills(), Infinity), await postgres.database(), requests()];
    for (const work of ['Publish all skills', 'Publish them again, unchanged'])
      report({ work, unit: 'ms', ours: await milliseconds(() => publish(folder, url)) });
    const [{ size }] = await sql(url, 'select pg_database_size(current_database()) as size');
    report({ work: 'Size of the database', unit: 'MB', ours: size / 1e6 });

    const cache = await starts({ folder, url, query, report });
    await using(
      [1, 2, 3].map(() => serve(url, cache)),
      async (...replicas) => {
        for (const replica of replicas) await replica.ask('tools/call', search(query));
        await setTimeout(3000);
        report({ work: 'Replica: memory', unit: 'MB', ours: (await replicas[0].usage()).megabytes });
        await edits({ folder, url, report }, replicas);
      },
    );
  } finally {
    await postgres.close();
  }
}
