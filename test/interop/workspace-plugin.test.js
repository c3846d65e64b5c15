import { join } from 'node:path';
import { openWorkspace } from 'skillway/agent';
import { expect, onTestFinished, test, vi } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';

test("a plugin's skill reads the plugin's folders that it names, and no others", async () => {
  const home = folder({
    'kit/.claude-plugin/plugin.json': '{"name":"seakit"}',
    'kit/skills/tides/SKILL.md': skillText('tides', 'Tides.', { body: 'cat ${CLAUDE_PLUGIN_ROOT}/shared/ports.txt' }),
    'kit/shared/ports.txt': 'Brest',
    'kit/private/plans.txt': 'Cork',
  });
  vi.stubEnv('HOME', home);
  onTestFinished(() => vi.unstubAllEnvs());
  const workspace = await openWorkspace(join(home, 'work'));
  onTestFinished(() => workspace.close());
  const { load_skill, run_command } = workspace.tools(await opened(join(home, 'kit')));
  const [command] = /^cat .*/m.exec(await load_skill.execute({ name: 'tides' }));
  expect(await run_command.execute({ command })).toBe('Brest');
  expect(await run_command.execute({ command: `cat ${home}/kit/private/plans.txt` })).toContain('No such file');
});
