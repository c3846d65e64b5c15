// A case has a size `under` its limit and one `over`; `overWhenPacked` is a smaller one for git and archives, which
// must read every byte of a sparse file. `write` puts a skill "edge" of that size in a folder, and `use` throws unless
// an interface gives the right result. Without a `refusal`, `use` must pass on both sides.
import assert from 'node:assert/strict';
import { linkSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [KiB, MiB] = [1 << 10, 1 << 20];
const headerOf = (name, fields = '') => `---\nname: ${name}\ndescription: Tests the ${name} case.\n${fields}---\n`;
const prose = (bytes) => Buffer.alloc(bytes, 'Mind the tide before you sail.\n').toString();

export function putSkill(root, place, { fields, body = 'Fine.' } = {}) {
  mkdirSync(join(root, place), { recursive: true });
  writeFileSync(join(root, place, 'SKILL.md'), headerOf(place.split('/').at(-1), fields) + body);
}

/** Sparse files, most of them links to one, and the main file. */
function putFiles(root, count, size) {
  putSkill(root, 'edge');
  const pathOf = (number) => join(root, 'edge', `${number}.bin`);
  writeFileSync(pathOf(1), '');
  truncateSync(pathOf(1), size);
  for (let number = 2; number < count; number++) linkSync(pathOf(1), pathOf(number));
}

const inFolder = (...faces) => faces.map((face) => ['folder', face]);
const inLibrary = (...sources) => sources.map((source) => [source, 'library']);
const SERVED = inFolder('library', 'stdio', 'http', 'routes');
const LOCAL = [...SERVED, ...inFolder('commands')];
const REMOTE = inLibrary('git', 'mcp', 'web', 'web, streamed');
const loads = async (face) => assert.equal(await face.body('edge'), 'Fine.');
const readsZeros = async (face, size) => assert(Buffer.alloc(size).equals(await face.file('edge', '1.bin')));
const mainBody = (size) => prose(Math.min(size, 4 * MiB) - headerOf('edge').length);
const counts = async (face, count) => assert.equal(await face.count('edge'), count);

const query = (over, ways) => ({
  limit: 'Query',
  under: 64 * KiB,
  over,
  ways,
  use: async (face, size) => assert.equal(await face.search(`sound ${'é'.repeat(size / 2 - 3)}`), 'sound'),
  refusal: /64 KiB/,
});

const httpBody = (limit, headersFor) => ({
  limit,
  under: 4 * MiB,
  over: 400 * MiB,
  ways: inFolder('http'),
  async use(face, size) {
    const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
    async function* body() {
      yield Buffer.from(ping.padEnd(MiB));
      for (let sent = MiB; sent < size; sent += MiB) yield Buffer.alloc(MiB, ' ');
    }
    const answer = await face.post(body(), headersFor(size));
    assert(JSON.parse(answer).result, answer);
  },
  refusal: /4 MiB/,
});

const listed = (limit, under, over, write) => ({
  limit,
  under,
  over,
  ways: inFolder('stdio', 'http'),
  write,
  async use(face, size) {
    const names = (await face.ask('skills/list', {})).skills.map(({ frontmatter }) => frontmatter.name);
    assert.deepEqual(names, size === under ? ['edge', 'sound'] : ['sound']);
    await loads(face);
  },
});

export const cases = [
  {
    limit: 'Main file',
    under: 4 * MiB,
    over: 400 * MiB,
    overWhenPacked: 100 * MiB,
    ways: [...LOCAL, ...REMOTE],
    write(root, size) {
      putSkill(root, 'edge', { body: mainBody(size) });
      truncateSync(join(root, 'edge/SKILL.md'), size);
    },
    use: async (face, size) => assert((await face.body('edge')) === mainBody(size)),
    refusal: /4 MiB/,
  },
  {
    limit: 'Frontmatter',
    under: 64 * KiB,
    over: 4 * MiB - KiB,
    ways: [...LOCAL, ...REMOTE],
    write: (root, size) => putSkill(root, 'edge', { fields: `notes: ${'x'.repeat(size - 100)}\n` }),
    use: loads,
    refusal: /64 KiB/,
  },
  {
    limit: 'Frontmatter, by aliases',
    // Each level doubles it.
    under: 9,
    over: 60,
    ways: [...LOCAL, ...inLibrary('git', 'web')],
    write(root, levels) {
      const doublings = Array.from({ length: levels }, (_, at) => `k${at + 1}: &k${at + 1} [*k${at}, *k${at}]\n`);
      putSkill(root, 'edge', { fields: `k0: &k0 ${'x'.repeat(60)}\n${doublings.join('')}` });
    },
    use: loads,
    refusal: /64 KiB/,
  },
  {
    limit: 'Folder depth',
    under: 10,
    over: 1000,
    ways: [...LOCAL, ...inLibrary('git')],
    write: (root, depth) => putSkill(root, `${'a/'.repeat(depth - 1)}edge`),
    use: loads,
    refusal: /\b10 (folders|levels)/,
  },
  {
    limit: 'Served file',
    under: 16 * MiB,
    over: 1600 * MiB,
    overWhenPacked: 100 * MiB,
    ways: [...inFolder('library', 'http', 'routes'), ...REMOTE],
    write: (root, size) => putFiles(root, 2, size),
    use: async (face, size) => readsZeros(face, Math.min(size, 16 * MiB)),
    // A server lists its sizes, so there the whole skill is refused first.
    refusal: /limit of (16|256) MiB/,
  },
  {
    limit: 'Served file, over stdio',
    under: 7.375 * MiB,
    over: 16 * MiB,
    ways: inFolder('stdio'),
    write: (root, size) => putFiles(root, 2, size),
    use: readsZeros,
    refusal: /10 MiB/,
  },
  {
    limit: 'Files of a skill',
    under: 10_000,
    over: 60_000,
    ways: [...LOCAL, ...inLibrary('git', 'mcp', 'web')],
    write: (root, count) => putFiles(root, count, 10),
    use: counts,
    refusal: /10,000 files/,
  },
  {
    limit: 'Bytes of a skill',
    under: 256 * MiB - KiB,
    over: 25_600 * MiB,
    overWhenPacked: 512 * MiB,
    ways: [...LOCAL, ...inLibrary('git', 'mcp', 'web')],
    write: (root, size) => putFiles(root, 17, size / 16),
    use: (face) => counts(face, 17),
    refusal: /256 MiB/,
  },
  listed('Files in skills/list', 512, 51_200, (root, count) => putFiles(root, count, 10)),
  listed('Bytes in skills/list', 16 * MiB - KiB, 1600 * MiB, (root, size) => putFiles(root, 2, size)),
  query(6400 * KiB, inFolder('library', 'stdio')),
  query(4 * MiB - KiB, inFolder('http', 'routes')),
  // Linux takes no longer argument.
  query(127 * KiB, inFolder('commands')),
  {
    limit: 'Request over stdio',
    under: 10 * MiB - KiB,
    over: 100 * MiB,
    ways: inFolder('stdio'),
    use: (face, size) => face.ask('ping', { padding: 'x'.repeat(size) }),
    refusal: /10 MiB/,
  },
  httpBody('HTTP body', (size) => ({ 'content-length': String(size) })),
  httpBody('HTTP body, streamed', () => ({})),
  {
    limit: 'Tool result',
    under: 240 * KiB,
    over: 16 * MiB,
    ways: inFolder('stdio', 'http'),
    write(root, size) {
      putSkill(root, 'edge');
      writeFileSync(join(root, 'edge/long.txt'), prose(size));
    },
    async use(face, size) {
      const pages = [];
      for (let offset = 0; !Number.isNaN(offset);) {
        const result = await face.tool('read_resource', { uri: 'skill://edge/long.txt', offset });
        assert(Buffer.byteLength(result) <= 256 * KiB);
        const [page, next] = result.split(/\n\[\d+ more bytes\. .* offset (\d+)\.\]$/);
        pages.push(page);
        offset = Number(next);
      }
      assert(pages.join('') === prose(size));
    },
  },
];
