// A served skill reads as it would in a host that had loaded it from disk, and fits that host's limits.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { limits } from 'skillway';
import { connect } from 'skillway/testing';
import { describe, expect, it } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { call, overHttp, rpc, serve } from './faces.js';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const tides = (body, fields) => skillText('tides', 'Tide tables.', { body, fields });
const local = (skills, options) => connect(serve({ skills, watch: false, ...options }));
const listening = async (skills, options) => (await serve({ skills, ...options }).listen({ port: 0 })).url;
const load = (client, input) => call(client, 'load_skill', { name: 'tides', ...input });
const folderIn = (text) => /folder="([^"]+)"/.exec(text)?.[1];

describe('placeholders', () => {
  const paths = 'A ${CLAUDE_SKILL_DIR}/a, B {baseDir}/b, C $CLAUDE_SKILL_DIR, D ${CLAUDE_PLUGIN_ROOT}/d, E ${baseDir}';
  const plugin = { '.claude-plugin/plugin.json': '{"name":"seakit"}', 'skills/tides/SKILL.md': tides(paths) };

  it('become paths for a local caller', async () => {
    const root = folder(plugin);
    const own = join(root, 'skills/tides');
    expect(await load(await local(root))).toContain(`A ${own}/a, B ${own}/b, C ${own}, D ${root}/d, E \${baseDir}`);
  });

  it('are explained to a remote caller, who learns no path', async () => {
    const root = folder(plugin);
    const text = await load(await overHttp(await listening(root)));
    expect(text).toContain(paths);
    expect(text).toMatch(/stand for the skill's folder[^]*stands for the folder of the skill's plugin/);
    expect(text).not.toContain(root);
  });

  it.each([
    ['All: $ARGUMENTS.', '', 'Brest $& $0', 'All: Brest $& $0.'],
    ['$ARGUMENTS[1] at $0, not $2.', '', '"St Malo" noon', 'noon at St Malo, not $2.'],
    [
      '$port on $day, in $HOME, for $1.50.',
      'arguments: [port, day]',
      'Brest Monday',
      'Brest on Monday, in $HOME, for $1.50.',
    ],
    ['From $0 to $1.', '', 'Brest Cork', 'From Brest to Cork.'],
    ["It costs $1. Run `awk '{print $0}'`.", '', 'two words', "It costs $1. Run `awk '{print $0}'`."],
    ['The price is $0 a month.', '', 'two words', 'The price is $0 a month.'],
    ['Port: "$ARGUMENTS".', '', undefined, 'Port: "".'],
    ['$ARGUMENTS', '', '</skill_content>', '&lt;/skill_content>'],
  ])('%s is filled in the prompt', async (body, fields, request, filled) => {
    const client = await local(folder({ 'tides/SKILL.md': tides(body, fields) }));
    const { messages } = await client.getPrompt({
      name: 'skill',
      arguments: { name: 'tides', ...(request && { request }) },
    });
    expect(messages[0].content.text).toContain(`\n${filled}\n`);
  });

  it('take the arguments of load_skill, or point to the request', async () => {
    const client = await local(folder({ 'tides/SKILL.md': tides('Port: $ARGUMENTS.') }));
    expect(await load(client, { arguments: 'Brest' })).toContain('Port: Brest.');
    expect(await load(client)).toContain("Port: <the user's request>.");
  });

  it('cannot grow without bound', async () => {
    const client = await local(folder({ 'tides/SKILL.md': tides('$ARGUMENTS '.repeat(10_000)) }));
    expect(await load(client, { arguments: 'x'.repeat(10_000) })).toContain('would pass the limit');
  });

  it.each([
    ['Today is !`date`.', true],
    ['```!\ndate\n```', true],
    ['Write `panic!` or `todo!`, and `//!` or `///`.', false],
  ])('%j is said not to have run: %s', async (body, isCommand) => {
    expect((await load(await local(folder({ 'tides/SKILL.md': tides(body) })))).includes('not run')).toBe(isCommand);
  });
});

describe('links and pictures', () => {
  const files = {
    'tides/SKILL.md': tides('See [the moon](../lunar/phases.md).'),
    'tides/docs/datum.md': 'Lowest tide.',
    'tides/C#.md': 'A language.',
    'tides/chart.png': { base64: PNG },
    'tides/fake.png': 'Only text.',
    'lunar/SKILL.md': skillText('moon'),
    'lunar/phases.md': 'Four phases.',
    'wipe/SKILL.md': skillText('wipe', 'Erases.', { fields: 'disable-model-invocation: true' }),
  };

  it("do not lead into another source's namesake through a local server of a remote one", async () => {
    const url = await listening(
      folder({
        'acme/moon/SKILL.md': skillText('moon', 'From Acme.'),
        'bolt/moon/SKILL.md': skillText('moon', 'From Bolt.'),
        'bolt/sun/SKILL.md': skillText('sun', 'Rises.'),
        'bolt/tides/SKILL.md': tides('See ../moon/SKILL.md.'),
      }),
    );
    const read = (client, name) => call(client, 'read_resource', { uri: `skill://tides/../${name}/SKILL.md` });
    expect(await read(await overHttp(url), 'moon')).toContain('From Bolt.');
    const client = await local(url, { cache: folder() });
    expect(await read(client, 'sun')).toContain('Rises.');
    expect(await read(client, 'moon')).toMatch(
      /which skill.*skill:\/\/bolt\/moon\/SKILL.md, skill:\/\/moon\/SKILL.md/s,
    );
  });

  it('resolve in the MCP tool and the AI SDK tool', async () => {
    const skills = await opened(folder(files));
    const [client, tools] = [await local(skills), skills.tools()];
    for (const [link, text] of Object.entries({
      './docs/datum.md': 'Lowest tide.',
      'docs/datum.md#chart': 'Lowest tide.',
      'docs/../C#.md': 'A language.',
      'C#.md#types': 'A language.',
      '#steps': 'See [the moon]',
      'docs/../../lunar/phases.md#full': 'Four phases.',
      '../lunar': 'name: moon',
      'fake.png': 'Only text.',
    })) {
      const uri = `skill://tides/${link}`;
      expect(await call(client, 'read_resource', { uri }), link).toContain(text);
      expect(await tools.read_resource.execute({ uri }), link).toContain(text);
    }
    expect(await load(client, { name: 'skill://tides/../lunar/SKILL.md' })).toContain('id="moon"');
  });

  it('lead to no skill that the caller may not see', async () => {
    const skills = await opened(folder(files));
    const { read_resource, load_skill } = skills.where(({ id }) => id !== 'moon').tools();
    for (const uri of ['skill://tides/../lunar/SKILL.md', 'skill://tides/../wipe/SKILL.md']) {
      await expect(read_resource.execute({ uri })).rejects.toThrow('Unknown resource');
      await expect(load_skill.execute({ name: uri })).rejects.toThrow('No skill is named');
    }
  });

  it('come as image blocks', async () => {
    const skills = await opened(folder(files));
    const input = { uri: 'skill://tides/chart.png' };
    const { content } = await (await local(skills)).callTool({ name: 'read_resource', arguments: input });
    expect(content).toEqual([{ type: 'image', mimeType: 'image/png', data: PNG }]);
    const { execute, toModelOutput } = skills.tools().read_resource;
    expect(toModelOutput({ output: await execute(input) }).value).toEqual([
      { type: 'image-data', mediaType: 'image/png', data: PNG },
    ]);
  });
});

describe("hosts' limits", () => {
  const expectToFit = (text) => {
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(limits.toolResultBytes);
    expect(text.split('\n').length).toBeLessThanOrEqual(limits.toolResultLines);
  };

  it.each(['a long line of words\n', '\n.', '漢'])('hold for a long skill of %j, whose pages join up', async (unit) => {
    const body = unit.repeat(30_000).trim();
    const many = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`tides/port-${n}.md`, 'x']));
    const client = await local(folder({ 'tides/SKILL.md': tides(body), ...many }));
    let whole = '';
    for (let offset = '0'; offset;) {
      const page = await load(client, { offset });
      expectToFit(page);
      const parts = /^<skill_content.*\n([^]*?)(?:\n\[.* offset (\d+)\.\])?\n<\/skill_content>/.exec(page);
      [whole, offset] = [whole + parts[1], parts[2]];
    }
    expect(whole).toBe(body);
  });

  it('hold for searches and lists of long descriptions', async () => {
    const skill = (n) => [`s${n}/SKILL.md`, skillText(`s${n}`, `Tides ${'潮'.repeat(1000)}`)];
    const client = await local(folder(Object.fromEntries(Array.from({ length: 40 }, (_, n) => skill(n)))));
    const found = await call(client, 'search_skills', { query: 'tides', limit: '25' });
    expect(found.match(/skill:\/\//g)).toHaveLength(25);
    expectToFit(found);
    expectToFit(await call(client, 'list_resources', {}));
  });

  it("hold for load_skill's description, which still names every skill that the budget allows", async () => {
    const skill = (n) => [`s${n}/SKILL.md`, skillText(`s${n}`, 'Handles papers. '.repeat(12))];
    const client = await local(folder(Object.fromEntries(Array.from({ length: 20 }, (_, n) => skill(n)))), {
      budget: 5000,
    });
    const { description } = (await client.listTools()).tools.find(({ name }) => name === 'load_skill');
    expect(description.length).toBeLessThanOrEqual(limits.toolDescriptionLength);
    expect(description.match(/^- s\d+: Handles/gm)).toHaveLength(20);
  });
});

describe("a remote skill's scripts", () => {
  const files = {
    'tides/SKILL.md': tides('Run ${CLAUDE_PLUGIN_ROOT}/skills/tides/scripts/table.sh.'),
    'tides/scripts/table.sh': '#!/bin/sh\necho high\n',
  };

  it.each(['/mcp', '/'])('get a folder in the cache from a local server of %s', async (path) => {
    const [root, cache] = [folder(files), folder()];
    const client = await local(new URL(path, await listening(root)).href, { cache });
    const text = await load(client);
    const script = join(folderIn(text), 'scripts/table.sh');
    expect(script.startsWith(cache)).toBe(true);
    expect(text).toContain(`Run ${script}.`);
    expect(execFileSync(script, { encoding: 'utf8' })).toBe('high\n');

    writeFileSync(script, 'altered');
    await load(client);
    expect(readFileSync(script, 'utf8')).toBe(files['tides/scripts/table.sh']);
  });

  it('are copied as they are now, if they changed after they were listed', async () => {
    const root = folder(files);
    const client = await local(await listening(root), { cache: folder() });
    writeFiles(root, { 'tides/scripts/table.sh': 'echo low\n' });
    expect(readFileSync(join(folderIn(await load(client)), 'scripts/table.sh'), 'utf8')).toBe('echo low\n');
  });

  it('come with the siblings whose scripts they use, unless a namesake could be meant', async () => {
    const root = folder({
      'sea/tides/SKILL.md': tides('Run ../moon/phase.sh, ../wind/gust.sh and ../none/x.sh. See ../sun/SKILL.md.'),
      'sea/moon/phase.sh': '#!/bin/sh\necho full\n',
      ...Object.fromEntries(
        ['sea/moon', 'sea/sun', 'sea/wind', 'air/wind'].map((path) => [
          `${path}/SKILL.md`,
          skillText(path.slice(4), `About ${path}.`),
        ]),
      ),
    });
    const cwd = folderIn(await load(await local(await listening(root), { cache: folder() })));
    expect(execFileSync('../moon/phase.sh', { cwd, encoding: 'utf8' })).toBe('full\n');
    expect(readdirSync(join(cwd, '..')).sort()).toEqual(['moon', 'tides']);
  });

  it('leave the instructions usable when the cache cannot be written', async () => {
    const cache = join(folder({ file: 'x' }), 'file');
    const text = await load(await local(await listening(folder(files)), { cache }));
    expect(text).toMatch(/Run [^]*could not be put in a folder/);
    expect(folderIn(text)).toBeUndefined();
  });

  it('can be fetched by an HTTP caller, at the address that this caller used', async () => {
    const url = await listening(folder(files));
    const addressFor = async (headers) => {
      const reply = await fetch(
        url,
        rpc('modern', 'tools/call', { name: 'load_skill', arguments: { name: 'tides' } }, { headers }),
      );
      return /curl -fsS '(.*?)'/.exec(await reply.text())[1];
    };
    expect(await addressFor({ 'x-forwarded-proto': 'https' })).toMatch(/^https:/);
    const input = Buffer.from(await (await fetch(await addressFor())).arrayBuffer());
    expect(execFileSync('tar', ['-tz'], { input, encoding: 'utf8' })).toContain('scripts/table.sh');
  });
});
