// The peak memory of `add` for eight skills of 240 MB, whether they hold one file, a few or many.
// The few are text, which the inspection searches. It needs 2.5 GB of disk.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { linkSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratch } from '../inputs.js';
import { bin } from '../timing.js';

const SKILL_BYTES = 240e6;
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

export default async function ({ report }) {
  for (const count of [1, 16, 1000]) {
    const [source, project] = [scratch(), scratch()];
    writeFileSync(
      join(source, 'data'),
      count === 16 ? Buffer.alloc(SKILL_BYTES / count, 'a row,12,é\n') : randomBytes(SKILL_BYTES / count),
    );
    for (const name of Array.from({ length: 8 }, (_, at) => `skill-${at}`)) {
      mkdirSync(join(source, name));
      writeFileSync(join(source, name, 'SKILL.md'), `---\nname: ${name}\ndescription: Holds data.\n---\n`);
      for (let at = 0; at < count; at++) linkSync(join(source, 'data'), join(source, name, `${at}.dat`));
    }
    const args = ['--import', PRINT_PEAK, bin, 'add', source];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: project });
    if (readdirSync(join(project, '.agents/skills/skill-7')).length !== count + 1)
      throw new Error('Files are missing.');
    const kibibytes = Number(stdout.trim().split('\n').at(-1));
    report({ work: `\`add\` of eight 240 MB skills, files in each: ${count}`, unit: 'MB', ours: kibibytes * 1.024e-3 });
    for (const folder of [source, project]) rmSync(folder, { recursive: true });
  }
}
