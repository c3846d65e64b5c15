import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import { openSkills } from 'skillway';
import { validateSkillContent } from 'skillway/format';
import {
  buildServer,
  Skill,
  skill,
  SkillContext,
  skillDir,
  SkillContextNotImplementedError,
  type SkillMetadata,
  SkillValidationError,
  tool,
  z,
} from 'skillway/framework';
import { connect } from 'skillway/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { call, serve } from '../server/faces.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { serverOf, start } from './start.ts';

const saw = tool({ name: 'saw', description: 'Saws.', inputSchema: { width: z.number() }, execute: () => 'cut' });
const basics = { name: 'prune', description: 'Prunes fruit trees.', instructions: 'Cut dead wood.' };
const pruning = (options: Partial<SkillMetadata> = {}) => skill({ ...basics, ...options });
const textAt = async (client: any, uri: string): Promise<string> =>
  (await client.readResource({ uri })).contents[0].text;
const listed = async (client: any): Promise<string[]> =>
  (await client.listResources()).resources.flatMap(({ uri }: any) => /^skill:..(.*).SKILL.md$/.exec(uri)?.[1] ?? []);

async function built(...args: Parameters<typeof serverOf>) {
  const server = await buildServer(serverOf(...args));
  onTestFinished(() => server.close());
  return server;
}

@Skill({
  ...basics,
  tools: [
    { tool: saw, purpose: 'Take off\nlimbs' },
    { name: 'ladder', required: false },
  ],
  parameters: [{ name: 'height', type: 'number', default: 3, description: 'In metres' }],
  examples: [{ scenario: 'An old pear', parameters: { height: 5 }, expectedOutcome: 'An open crown' }],
  tags: ['orchard', 'winter'],
  license: 'MIT',
  specMetadata: { version: '1.10' },
  allowedTools: 'Read',
})
class Prune extends SkillContext {}

describe('a skill in code', () => {
  it('has a valid SKILL.md that holds its parameters, examples and tools', async () => {
    const client = await start({ tools: [saw], skills: [Prune] }, { skillsConfig: { validation: 'strict' } });
    const text = await textAt(client, 'skill://prune/SKILL.md');
    expect(text).toMatchInlineSnapshot(`
      "---
      name: prune
      description: "Prunes fruit trees."
      license: "MIT"
      allowed-tools: "Read"
      metadata:
        tags: "orchard, winter"
        version: "1.10"
      ---

      Cut dead wood.

      ## Parameters

      - \`height\` (number, optional, default \`3\`): In metres

      ## Examples

      - An old pear
        - Parameters: \`{"height":5}\`
        - Expected outcome: An open crown

      ## Tools

      - \`saw\` (required): Take off limbs
        - Input schema: \`{"type":"object","properties":{"width":{"type":"number"}},"required":["width"]}\`
      - \`ladder\` (optional, not available on this server)
      "
    `);
    expect(validateSkillContent(text)).toEqual([]);
    expect(await call(client, 'load_skill', { name: 'prune' })).toContain(text.split('---\n')[2].trim());
    expect(JSON.parse(await textAt(client, 'skill://prune/_manifest')).files).toEqual([
      { path: 'SKILL.md', size: text.length, hash: `sha256:${createHash('sha256').update(text).digest('hex')}` },
    ]);
  });

  it('keeps any description and metadata as text', () =>
    fc.assert(
      fc.asyncProperty(fc.string({ unit: 'binary' }), async (odd) => {
        const description = `a${odd}\n---\nname: b`;
        const skills = await openSkills(pruning({ description, specMetadata: { note: odd } }));
        expect(skills.list()).toMatchObject([{ id: 'prune', description, metadata: { note: odd } }]);
        await skills.close();
      }),
      { numRuns: 40 },
    ));

  it('is searched and listed with those of a folder', async () => {
    const skills = folder({ 'mulch/SKILL.md': skillText('mulch'), 'prune/SKILL.md': skillText('prune') });
    const client = await start({ skills: [Prune] }, {}, { server: { skills } });
    expect(await listed(client)).toEqual(['mulch', 'prune']);
    expect(await call(client, 'search_skills', { query: 'orchard' })).toContain('prune: Prunes fruit trees.');
  });

  it('serves its folders as they stand, without secrets or links that leave them', async () => {
    const root = folder({
      'notes/cuts.md': '# Kinds of cut\n',
      'notes/.env': 'KEY=1',
      'notes/out.md': { symlink: '../private.md' },
      'private.md': 'Private.',
    });
    const server = await built({ skills: [pruning({ resources: { references: join(root, 'notes') } })] });
    const client = await connect(server);
    const files = async () => JSON.parse(await textAt(client, 'skill://prune/_manifest')).files;
    expect(await files()).toMatchObject([{ path: 'SKILL.md' }, { path: 'references/cuts.md', size: 15 }]);
    for (const path of ['.env', 'out.md', '..%2Fprivate.md'])
      await expect(textAt(client, `skill://prune/references/${path}`)).rejects.toMatchObject({ code: -32602 });
    expect((await server.scope.skills.findByName('prune')!.load()).resolvedReferences).toMatchObject([
      { name: 'cuts', description: 'Kinds of cut', filename: 'cuts.md' },
    ]);
    writeFiles(root, { 'notes/cuts.md': 'New.' });
    expect([await textAt(client, 'skill://prune/references/cuts.md'), (await files())[1].size]).toEqual(['New.', 4]);
  });

  it('can be kept from models, from MCP, or not served at all', async () => {
    const skills = [
      pruning(),
      pruning({ name: 'a', hideFromDiscovery: true }),
      pruning({ name: 'b', visibility: 'http' }),
    ];
    const client = await start({ skills });
    expect(await listed(client)).toEqual(['prune']);
    expect(await call(client, 'load_skill', { name: 'b' })).toContain('No skill is named');
    const none = await start({ skills, tools: [saw] }, { skillsConfig: { enabled: false } });
    expect([await listed(none), (await none.listTools()).tools.length]).toEqual([[], 1]);
  });

  it('that is hidden is in no list or search, loads by its id, and is valid', async () => {
    const client = await start({ skills: [pruning({ hideFromDiscovery: true }), pruning({ name: 'lop' })] });
    const offered = [
      await client.listTools(),
      await client.listResources(),
      await client.request({ method: 'skills/list', params: {} }, z.any()),
      await call(client, 'search_skills', { query: 'fruit trees' }),
      await call(client, 'load_skill', { name: 'prunes' }).then((text: string) => text.replace('prunes', '')),
    ];
    expect(JSON.stringify(offered)).toContain('lop');
    expect(JSON.stringify(offered)).not.toContain('prune');
    expect(await call(client, 'load_skill', { name: 'prune' })).toContain('Cut dead wood.');
    expect(await textAt(client, 'skill://prune/SKILL.md')).not.toContain('disable-model-invocation');
  });

  it('that is hidden is not on the web at all', async () => {
    const server = await built({ skills: [pruning({ hideFromDiscovery: true }), pruning({ name: 'lop' })] });
    const status = async (id: string) => (await server.fetch(new Request(`http://localhost/api/skills/${id}`))).status;
    expect([await status('lop'), await status('prune')]).toEqual([200, 404]);
  });

  it('can be kept from the web catalog', async () => {
    const server = await built({
      skills: (['mcp', 'http'] as const).map((name) => pruning({ name, visibility: name })),
    });
    const get = (path: string) => server.fetch(new Request(`http://localhost/.well-known/agent-skills/${path}`));
    expect(await (await get('index.json')).json()).toMatchObject({ skills: [{ name: 'http' }] });
    expect([(await get('http/SKILL.md')).status, (await get('mcp/SKILL.md')).status]).toEqual([200, 404]);
    expect(await listed(await connect(server))).toEqual(['mcp']);
  });

  it('stops the start when it lacks a required tool under strict validation, or shares a name', async () => {
    const skills = [pruning({ tools: ['lopper', { name: 'ladder', required: false }] })];
    const starting = start({ skills }, { skillsConfig: { validation: 'strict' } });
    await expect(starting).rejects.toThrow(SkillValidationError);
    await expect(starting).rejects.toThrow('"prune" failed tool validation, with missing tools: lopper.');
    expect(await listed(await start({ skills }))).toEqual(['prune']);
    expect(() => serve({ skills: pruning({ tools: ['lopper'], toolValidation: 'strict' }) })).toThrow('lopper');
    await expect(start({ skills: [pruning(), Prune] })).rejects.toThrow('"prune" is defined twice');
  });

  it('has a context whose own loading is for subclasses to write', async () => {
    const context = new Prune();
    expect([context.skillName, context.skillId, context.getToolNames()]).toEqual(['prune', 'prune', ['saw', 'ladder']]);
    expect(context.getToolRefs().map(({ required }) => required)).toEqual([true, false]);
    await expect(context.build()).rejects.toThrow(SkillContextNotImplementedError);
    await expect(context.loadInstructions()).rejects.toMatchObject({ code: 'SKILL_CONTEXT_NOT_IMPLEMENTED' });
  });
});

describe('instructions', () => {
  async function site(listener: RequestListener): Promise<string> {
    const server = createServer(listener).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}/prune.md?key=secret`;
  }
  const loaded = async (instructions: SkillMetadata['instructions']) =>
    (await built({ skills: [pruning({ instructions })] })).scope.skills.findByName('prune')!.loadInstructions();

  it('come from a file beside the code or in the working directory, without its frontmatter', async () => {
    for (const file of ['../fixtures/framework/grafting.md', 'test/fixtures/framework/grafting.md'])
      expect(await loaded({ file })).toBe('Cut the scion at a slant.\n');
    const ruled = '# Prune\n\n---\n\nNote: in winter\n\n---\n';
    const root = folder({ 'ruled.md': ruled, 'windows.md': Buffer.from('\ufeffCut.\r\nSeal.', 'utf16le') });
    expect(await loaded({ file: join(root, 'ruled.md') })).toBe(ruled);
    expect(await loaded({ file: join(root, 'windows.md') })).toBe('Cut.\nSeal.');
  });

  it('stop the start when their file or a folder is missing', async () => {
    await expect(loaded({ file: 'absent.md' })).rejects.toThrow(/"prune" has no instructions.*absent\.md/);
    await expect(built({ skills: [pruning({ resources: { assets: 'absent' } })] })).rejects.toThrow('no assets folder');
  });

  it.each<[RequestListener, string]>([
    [(_, response) => response.writeHead(404).end(), 'answered with HTTP 404.'],
    [(_, response) => response.end('<!DOCTYPE html><title>Sign in</title>'), 'is a web page, not Markdown.'],
    [(_, response) => response.write('Cut'), 'did not answer in time.'],
    [(_, response) => response.end(Buffer.alloc(5 << 20, 'a')), 'is over the limit of 4 MiB.'],
  ])('from a URL that fails name their skill (%#)', async (listener, reason) => {
    const url = await site(listener);
    const skills = [pruning({ instructions: { url, timeout: reason.includes('time') ? 100 : 30_000 } })];
    await expect(start({ skills }, { skillsConfig: { validation: 'strict' } })).rejects.toThrow(
      `The skill "prune" has no instructions. ${url.split('?')[0]} ${reason}`,
    );
  });

  it('from a URL that is down withhold only their own skill, until it answers', async () => {
    let status = 503;
    const url = await site((_, response) => response.writeHead(status).end('Cut in winter.'));
    const server = await built({ skills: [pruning({ instructions: { url } }), pruning({ name: 'thin' })] });
    const skills = (await server.ready)!;
    expect(skills.list()).toMatchObject([{ id: 'thin' }]);
    expect(skills.diagnostics).toMatchObject([{ severity: 'error', message: expect.stringContaining('"prune"') }]);
    status = 200;
    await skills.refresh();
    expect([(await skills.load('prune')).body.trim(), skills.diagnostics]).toEqual(['Cut in winter.', []]);
  });
});

describe('scope.skills', () => {
  const water = { name: 'water', description: 'Waters fruit beds.', instructions: 'Soak.', tools: [{ name: 'hose' }] };

  it('searches, lists, loads and validates', async () => {
    const skills = [Prune, skill({ ...water, priority: -1 }), pruning({ name: 'secret', hideFromDiscovery: true })];
    const registry = (await built({ tools: [saw], skills })).scope.skills;
    const found = async (options = {}) =>
      (await registry.search('fruit trees', options)).map(({ metadata }) => metadata.name);
    expect(await found()).toEqual(['prune', 'water']);
    expect([await found({ requireAllTools: true }), await found({ tools: ['hose'] })]).toEqual([['prune'], ['water']]);
    expect(await registry.listSkills({ sortBy: 'priority', limit: 1 })).toMatchObject({
      skills: [{ name: 'water' }],
      total: 2,
      hasMore: true,
    });
    expect(await registry.loadSkill('prune')).toMatchObject({
      skill: { id: 'prune', instructions: 'Cut dead wood.', license: 'MIT' },
      availableTools: ['saw'],
      missingTools: ['ladder'],
      isComplete: true,
    });
    expect((await registry.loadSkill('secret'))?.skill.id).toBe('secret');
    expect(await registry.validateAllTools()).toMatchObject({ isValid: true, totalSkills: 3, warningCount: 1 });
  });

  it('serves the documents that a registered skill brings', async () => {
    const server = await built({}, { skillsConfig: { enabled: true } });
    const client = await connect(server);
    const register = (filename: string, content: string) =>
      server.scope.skills.registerSkillContent({
        ...water,
        id: 'water',
        resolvedReferences: [{ name: 'rates', description: 'How much', filename, content }],
      });
    for (const content of ['Ten litres.', 'Five litres.']) {
      const { unregister } = await register('rates.md', content);
      expect(await call(client, 'load_skill', { name: 'water' })).toContain('skill://water/references/rates.md');
      expect(await textAt(client, 'skill://water/references/rates.md')).toBe(content);
      expect((await server.scope.skills.loadSkill('water'))?.skill.resolvedReferences).toMatchObject([{ content }]);
      await unregister();
    }
    for (const filename of ['../SKILL.md', '/a.md', '.env'])
      await expect(register(filename, '')).rejects.toThrow('must be a relative path');
  });

  it('adds a skill to the running server, and takes it away', async () => {
    const server = await built({}, { skillsConfig: { enabled: true } });
    const client = await connect(server);
    const events: string[] = [];
    server.scope.skills.subscribe({ immediate: true }, ({ kind, snapshot }) =>
      events.push(`${kind} ${snapshot.length}`),
    );
    const { unregister } = await server.scope.skills.registerSkillContent({ ...water, id: 'water', rating: 4 });
    expect(await call(client, 'load_skill', { name: 'water' })).toContain('Soak.');
    await unregister();
    expect(await call(client, 'load_skill', { name: 'water' })).toContain('No skill is named');
    expect(events).toEqual(['reset 0', 'added 1', 'removed 0']);
  });
});

it('finds a skillDir from the file that names it', async () => {
  const client = await start({ skills: [await skillDir('../../examples/skills')] });
  expect(await listed(client)).not.toEqual([]);
  await expect(skillDir('absent')).rejects.toThrow(join(import.meta.dirname, 'absent'));
});
