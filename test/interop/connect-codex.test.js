// Real hosts, given the configs that `connect` wrote.
import { expect, test } from 'vitest';
import { library, served } from '../hosts/support.js';
import { skillway } from '../support/command.js';
import { folder } from '../support/folders.js';
import { codexServer, inProject } from './host-programs.js';
import { runPeer } from './peers.js';

test.each([
  ["a folder, in a project's config", async () => ['--env', 'EXTRA']],
  ["a folder, in the user's config", async () => ['--user', '--from', 'skills']],
  ['a URL', async () => ['--from', await served(library), '--token-env', 'EXTRA']],
])('Codex searches and loads skills from %s', async (_, argsFor) => {
  const options = inProject(folder(library));
  options.env.EXTRA = 'value';
  expect(await skillway(['connect', 'codex', ...(await argsFor())], options)).toMatchObject({ status: 0 });

  const request = await codexServer(options);
  const { thread } = await request('thread/start', { cwd: options.cwd });
  const call = async (tool, input) => {
    const result = await request('mcpServer/tool/call', {
      threadId: thread.id,
      server: 'skillway',
      tool,
      arguments: input,
    });
    return result.content[0].text;
  };
  expect(await call('search_skills', { query: 'merge two PDF files' })).toContain('skill://pdf/SKILL.md');
  expect(await call('load_skill', { name: 'pdf' })).toContain('Use the page tool.');
  expect((await runPeer('codex', ['debug', 'prompt-input'], options)).stdout).toContain('- search-skillway-skills:');
});

test('OpenCode reaches the server, and loses it with --remove', async () => {
  const options = inProject(folder({ ...library, 'opencode.jsonc': '{\n  // mine\n  "share": "disabled",\n}\n' }));
  const servers = async () => (await runPeer('opencode', ['mcp', 'list'], options)).stdout;
  await skillway(['connect', 'opencode'], options);
  expect(await servers()).toMatch(/skillway.*connected/);
  await skillway(['connect', '--remove'], options);
  expect(await servers()).toContain('No MCP servers');
});
