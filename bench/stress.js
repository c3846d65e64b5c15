// Mixed load on loopback from 200 connections while skills are edited, beside slow and vanishing clients.
// Every reply is checked. It fails on an error, a wrong or stale reply, or memory that keeps growing.
//   node bench/stress.js [MINUTES]
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { generatedRequests, generatedSkills, scratch, scratchRoot } from './inputs.js';
import { onHttp, search, skillway, using } from './servers/drive.js';
import { median } from './timing.js';

const CONNECTIONS = 200;
const EDITED = 50;
const minutes = Number(process.argv[2] ?? 10);
const root = generatedSkills(10_000);
const names = readdirSync(root);
const requests = generatedRequests(2000);
const pick = (items) => items[Math.floor(Math.random() * items.length)];

/** The edition of each edited skill that is on disk. It stands in both the header and the body. */
const editions = new Map(Array.from({ length: EDITED }, (_, n) => [`edited-${n}`, 0]));
function write(name, edition) {
  mkdirSync(join(root, name), { recursive: true });
  const text = `---\nname: ${name}\ndescription: Edition ${edition}.\n---\n\nEdition ${edition}.\n`;
  writeFileSync(join(root, name, '.draft'), text);
  renameSync(join(root, name, '.draft'), join(root, name, 'SKILL.md'));
}
for (const name of editions.keys()) write(name, 0);

const read = async (server, uri, era) => (await server.ask('resources/read', { uri }, era)).contents[0].text;
const call = async (server, params, era) => (await server.ask('tools/call', params, era)).content[0].text;

/** Each asks one thing, and checks the answer. */
const tasks = [
  async (server, name, era) =>
    assert.ok((await read(server, `skill://${name}/SKILL.md`, era)).includes(`name: ${name}\n`)),
  async (server, name, era) =>
    assert.equal(JSON.parse(await read(server, `skill://${name}/_manifest`, era)).skill, name),
  async (server, name, era) =>
    assert.ok((await call(server, { name: 'load_skill', arguments: { name } }, era)).includes(`id="${name}"`)),
  async (server, name, era) => assert.ok((await call(server, search(name), era)).includes('skill://')),
  async (server, _, era) => assert.match(await call(server, search(pick(requests)), era), /skill:\/\/|^No skill/),
  async (server, name, era) =>
    assert.equal(
      (await server.ask('skills/get', { uri: `skill://${name}/SKILL.md` }, era)).skill.frontmatter.name,
      name,
    ),
  async (server, _, era) => assert.equal((await server.ask('tools/list', {}, era)).tools.length, 4),
  async (server, name) =>
    assert.equal((await (await fetch(new URL(`/api/skills/${name}`, server.url))).json()).id, name),
  async (server, _, era) => {
    const name = pick([...editions.keys()]);
    const least = editions.get(name);
    const [inHeader, inBody] = (await read(server, `skill://${name}/SKILL.md`, era)).match(/(?<=Edition )\d+/g);
    assert.ok(inHeader === inBody && Number(inBody) >= least, `${name} is stale or mixed.`);
  },
];

async function edit(round) {
  const name = pick([...editions.keys()]);
  write(name, editions.get(name) + 1);
  editions.set(name, editions.get(name) + 1);
  if (round % 20 === 0) write('visitor', round);
  if (round % 20 === 10) rmSync(join(root, 'visitor'), { recursive: true });
  await sleep(250);
}

/** Sends part of a request, or all of one without reading the reply, and vanishes. */
async function misbehave({ url }, round) {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'resources/list' });
  const head = `POST /mcp HTTP/1.1\r\nHost: ${url.host}\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream`;
  const whole = `${head}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  const stream = `GET /mcp HTTP/1.1\r\nHost: ${url.host}\r\nAccept: text/event-stream\r\n\r\n`;
  const socket = connect(url.port, url.hostname)
    .on('error', () => {})
    .pause();
  socket.write([whole.slice(0, 30), whole.slice(0, -9), whole, stream][round % 4]);
  await sleep(pick([0, 20, 3000]));
  socket.destroy();
  await sleep(200);
}

async function stress(server) {
  await call(server, search(requests[0]));
  const end = Date.now() + minutes * 60_000;
  const [faults, memory] = [[], []];
  let answered = 0;
  async function repeat(work) {
    for (let round = 0; Date.now() < end && faults.length < 20; round++)
      await work(round).catch((error) => faults.push(error));
  }
  const ask = () => pick(tasks)(server, pick(names), pick(['modern', 'legacy'])).then(() => answered++);
  const sample = () => sleep(minutes * 1000).then(async () => memory.push((await server.usage()).megabytes));
  await Promise.all([
    ...Array.from({ length: CONNECTIONS }, () => repeat(ask)),
    ...Array.from({ length: 10 }, () => repeat((round) => misbehave(server, round))),
    repeat(edit),
    repeat(sample),
  ]);

  const quarters = [0, 1, 2, 3].map((at) =>
    Math.round(median(memory.slice((at * memory.length) / 4, ((at + 1) * memory.length) / 4))),
  );
  console.log(`${answered} replies, ${faults.length} faults. Memory by quarter: ${quarters.join(', ')} MB.`);
  assert.deepEqual(faults, []);
  assert.ok(quarters[3] <= quarters[1] * 1.15, 'Memory keeps growing.');
}

try {
  const env = { HOME: scratch(), SKILLWAY_CACHE: scratch() };
  await using([onHttp(skillway(root, '--http', '--port', '0'), env, CONNECTIONS)], stress);
} finally {
  rmSync(scratchRoot, { recursive: true, force: true });
}
