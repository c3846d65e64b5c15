// The prompt hook, with the default model in SKILLWAY_CACHE. Vectors that are missing there are built first, for 600
// skills; the server gets the whole pool only if `skillway embed` has been run on it, and otherwise those 600.
//
// A process is timed in turns with a Node that does nothing, the median of 15, with a warm index cache. The server is
// asked 300 different prompts on stdio, each in a conversation of its own, after 20 that load the model.
import { execFileSync } from 'node:child_process';
import { firstSkills } from '../inputs.js';
import { onStdio, skillway, using } from '../servers/drive.js';
import { bin, inTurns, milliseconds } from '../timing.js';

const MEASURED = 300;
const WARM_UP = 20;

export default async function ({ skills, pool, requests, report }) {
  const few = firstSkills(skills(), 600);
  const prompts = requests();
  const run = (args, input) =>
    execFileSync(process.execPath, args, { input, cwd: few, stdio: ['pipe', 'pipe', 'ignore'] });
  const embed = (folder, ...more) =>
    JSON.parse(run([bin, 'embed', '--from', folder, '--embeddings', 'default', '--json', ...more]));
  const { total } = embed(few);

  let asked = 0;
  const inputOf = () => ({ prompt: prompts[asked++ % prompts.length], session_id: `${process.pid}-${asked}` });
  const time = (args) => () => milliseconds(() => run(args, JSON.stringify(inputOf())));
  const hook = (model) => time([bin, 'hook', '--from', few, '--host', 'claude-code', '--embeddings', model]);
  const times = await inTurns(15, { node: time(['--eval', '']), words: hook('off'), meaning: hook('default') });
  for (const by of ['words', 'meaning'])
    report({
      work: `skillway hook by ${by}, 600 skills`,
      unit: 'ms',
      ours: times[by],
      peer: 'An empty Node',
      theirs: times.node,
    });

  const whole = embed(pool(), '--dry-run');
  const [folder, size] = whole.embedded === whole.total ? [pool(), whole.total] : [few, total];
  const server = onStdio(skillway(folder, '--hook', 'claude-code', '--embeddings', 'default'));
  const waits = await using([server], async ({ ask }) => {
    const each = [];
    while (each.length < WARM_UP + MEASURED)
      each.push(await milliseconds(() => ask('tools/call', { name: 'prompt_hook', arguments: inputOf() })));
    return each.slice(WARM_UP).sort((a, b) => a - b);
  });
  const work = `The hook through a running server, p95, ${size.toLocaleString('en')} skills`;
  report({ work, unit: 'ms', ours: waits[Math.floor(MEASURED * 0.95)] });
}
