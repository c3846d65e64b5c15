// What the sandbox adds to each command after the first, as the difference between two medians.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { openWorkspace } from '../../dist/agent/index.js';
import { scratch } from '../inputs.js';
import { inTurns, milliseconds } from '../timing.js';

export default async function (context) {
  for (const files of [10, 10_000]) {
    const folder = scratch();
    for (let n = 0; n < files; n++) {
      const parent = join(folder, `part-${Math.floor(n / 10)}`);
      mkdirSync(parent, { recursive: true });
      writeFileSync(join(parent, `${n}.txt`), 'Some text.\n');
    }
    // A folder that has only just changed is listed again at each command.
    await setTimeout(2000);
    const workspace = await openWorkspace(folder);
    const { confined, plain } = await inTurns(31, {
      confined: () => milliseconds(() => workspace.run('true')),
      plain: () => milliseconds(() => promisify(execFile)('bash', ['-c', 'true'])),
    });
    await workspace.close();
    const work = `Workspace: added to a command, ${files.toLocaleString('en')} files`;
    context.report({ work, unit: 'ms', ours: confined - plain });
  }
}
