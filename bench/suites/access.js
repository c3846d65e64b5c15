// The server process's CPU time for a warm `resources/read` over loopback, with and without sign-in, policy, rate limit
// and usage: 16 connections going round 1,000 main files, after 27,000 requests of warm-up, as the median of rounds taken
// in turns. 200 callers in 20 groups take turns, under a policy of 21 rules. Access tokens are RS256, from an issuer on
// loopback, and each was seen in the warm-up. Every answer is checked to be a file's contents.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { firstSkills, scratch } from '../inputs.js';
import { compare, keepAliveAgent, onHttp, skillway, using } from '../servers/drive.js';

const AUDIENCE = 'https://skills.test/mcp';
const groups = Array.from({ length: 20 }, (_, at) => `team-${at}`);
const callers = Array.from({ length: 200 }, (_, at) => ({ name: `user-${at}`, group: groups[at % groups.length] }));
const rules = [
  { groups: '*', skills: ['**', '!restricted'] },
  ...groups.map((group) => ({ groups: group, skills: `restricted/${group}` })),
];

async function startIssuer() {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const keys = [await exportJWK(publicKey)];
  const server = createServer((_, response) => response.end(JSON.stringify({ issuer: url, jwks_uri: url, keys })));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const sign = ({ name, group }) =>
    new SignJWT({ iss: url, aud: AUDIENCE, sub: name, groups: [group], jti: randomUUID() })
      .setProtectedHeader({ alg: 'RS256' })
      .setExpirationTime('1h')
      .sign(privateKey);
  return { url, tokens: await Promise.all(callers.map(sign)) };
}

/** A contender for `compare`, whose requests carry the tokens in turn. */
function reading(server, uris, tokens = []) {
  const agent = keepAliveAgent();
  let sent = 0;
  async function read(id) {
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    // The extra step each time round lets every group come to every file.
    if (tokens.length > 0)
      headers.authorization = `Bearer ${tokens[(id + Math.floor(id / uris.length)) % tokens.length]}`;
    const body = JSON.stringify({
      jsonrpc: '2.0',
      id,
      method: 'resources/read',
      params: { uri: uris[id % uris.length] },
    });
    const answer = await text(
      (await once(request(server.url, { method: 'POST', agent, headers }).end(body), 'response'))[0],
    );
    if (!answer.startsWith('{"result":{"contents"')) throw new Error(`A read failed: ${answer.slice(0, 300)}`);
  }
  async function cost(count) {
    const [before, last] = [await server.usage(), sent + count];
    const connection = async () => {
      while (sent < last) await read(sent++);
    };
    await Promise.all(Array.from({ length: 16 }, connection));
    return ((await server.usage()).cpu - before.cpu) / count;
  }
  return [{ cost }];
}

export default async function ({ skills, report }) {
  const settings = scratch();
  const file = (name, content) => (writeFileSync(join(settings, name), content), join(settings, name));
  const issuer = await startIssuer();
  const secrets = callers.map(() => randomUUID());
  const lines = callers.map(({ name, group }, at) => `${secrets[at]} ${name} ${group}`);
  // An exclusion must match a skill, or its rule grants none.
  const restricted = scratch();
  for (const group of groups) {
    mkdirSync(join(restricted, 'restricted', group), { recursive: true });
    writeFileSync(join(restricted, 'restricted', group, 'SKILL.md'), `---\nname: ${group}\ndescription: Notes.\n---\n`);
  }
  const team = [
    restricted,
    ['--tokens-file', file('tokens', lines.join('\n')), '--issuer', issuer.url, '--audience', AUDIENCE],
    ['--policy', file('policy.json', JSON.stringify({ version: 1, rules })), '--rate-limit', '1000000'],
    ['--usage', join(settings, 'usage.jsonl')],
  ].flat();
  const folder = firstSkills(skills(), 1000);
  const start = (...args) => onHttp(skillway(folder, ...args, '--http', '--port', '0'));

  await using([start('--no-usage'), start(...team), start(...team)], async (open, byToken, byIssuer) => {
    const listed = await (await fetch(new URL('/api/skills?limit=1000', open.url))).json();
    const uris = listed.skills.map(({ uri }) => uri);
    const contenders = {
      without: reading(open, uris),
      'static tokens': reading(byToken, uris, secrets),
      'access tokens': reading(byIssuer, uris, issuer.tokens),
    };
    await compare(5000, contenders);
    const { without, ...costs } = await compare(20_000, contenders);
    for (const [how, ours] of Object.entries(costs))
      report({
        work: `Warm read with policy, usage and ${how}`,
        unit: 'µs',
        ours,
        peer: 'Ours without',
        theirs: without,
      });
  });
}
