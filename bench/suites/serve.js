// Requests over HTTP on loopback, from 16 connections: the server process's CPU time (user and system) a request,
// after 6,000 requests of warm-up, as the median of rounds taken in turns. Every answer is checked to be a result.
// Reads go round 1,000 main files that both servers serve; first reads are of files that no request has touched.
// All requests are in the 2026 revision of the protocol.
import { firstSkills } from '../inputs.js';
import { compare, onHttp, peer, search, skillway, using } from '../servers/drive.js';
import { inTurns } from '../timing.js';

const SPREAD = 1000;
const unit = 'µs';
const ourServer = (folder) => onHttp(skillway(folder, '--http', '--port', '0'));

async function reads({ skills, requests, report }) {
  const folder = skills();
  const starting = [ourServer(folder), onHttp(peer('sdk-skills', folder, '--http'))];
  await using(starting, async (ours, sdk) => {
    const all = (await sdk.ask('resources/list')).resources
      .map(({ uri }) => ({ uri }))
      .filter(({ uri }) => uri.split('/').length === 4);
    const [spread, ...untouched] = [0, 1, 2, 3, 4, 5].map((part) =>
      all.filter((_, at) => at % 6 === part).slice(0, SPREAD),
    );
    const read = 'resources/read';
    const warm = await compare(4000, {
      ours: [ours, read, spread],
      sdk: [sdk, read, spread],
    });
    report({ work: 'resources/read, warm', unit, ours: warm.ours, peer: 'SDK loadSkills', theirs: warm.sdk });

    const firstReads = (server, parts) => () => server.cost(parts.at(-1).length, read, parts.pop());
    const first = await inTurns(untouched.length, {
      ours: firstReads(ours, [...untouched]),
      sdk: firstReads(sdk, [...untouched]),
    });
    report({ work: 'resources/read, first', unit, ours: first.ours, peer: 'SDK loadSkills', theirs: first.sdk });

    await ours.cost(all.length, read, all);
    await ours.cost(5000, 'tools/call', requests().map(search));
    report({ work: 'Memory after those and 5,000 searches', unit: 'MB', ours: (await ours.usage()).megabytes });
  });
}

async function toolCalls({ skills, requests, report }) {
  const folder = firstSkills(skills(), 300);
  const starting = [
    onHttp(peer('tmcp-echo')),
    onHttp(peer('skillway-echo', '20')),
    onHttp(peer('skillway-echo', '2000')),
    ourServer(folder),
    onHttp(peer('tmcp-skills', folder)),
  ];
  await using(starting, async (tmcp, few, many, catalog, tmcpCatalog) => {
    const echo = [{ name: 'echo-7', arguments: { text: 'Is anyone there?' } }];
    const { resources } = await catalog.ask('resources/list');
    const loads = resources
      .filter(({ uri }) => uri.endsWith('/SKILL.md'))
      .map(({ uri }) => ({
        name: 'load_skill',
        arguments: { name: uri.slice('skill://'.length, -'/SKILL.md'.length) },
      }));
    const call = 'tools/call';
    const cost = await compare(5000, {
      tmcp: [tmcp, call, echo],
      'Echo tool, of 20': [few, call, echo],
      many: [many, call, echo],
      'load_skill, repeated': [catalog, call, loads],
      'search_skills on 300 skills': [catalog, call, requests().map(search)],
      tmcpLoad: [tmcpCatalog, call, loads],
      tmcpSearch: [tmcpCatalog, call, requests().map(search)],
    });
    for (const work of ['Echo tool, of 20', 'load_skill, repeated', 'search_skills on 300 skills'])
      report({ work, unit, ours: cost[work], peer: "tmcp's echo tool", theirs: cost.tmcp });
    const load = 'load_skill, repeated';
    report({ work: load, unit, ours: cost[load], peer: 'tmcp, with the same load', theirs: cost.tmcpLoad });
    const work = 'search_skills on 300 skills';
    report({ work, unit, ours: cost[work], peer: 'tmcp, with the same search', theirs: cost.tmcpSearch });
    report({
      work: 'Echo tool, of 2,000',
      unit,
      ours: cost.many,
      peer: 'Ours of 20',
      theirs: cost['Echo tool, of 20'],
    });
  });
}

export default async function (context) {
  await reads(context);
  await toolCalls(context);
}
