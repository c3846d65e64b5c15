// What SkillRunner adds to a request, with a model that answers at once: routing, reading the skill and building the
// prompts. Each figure is the median time of one request, after a pass over all requests to warm up.
import { SkillAgent, SkillLoader, SkillRunner } from '../../dist/agent/index.js';
import { openSkills } from '../../dist/skills/index.js';
import { firstSkills } from '../inputs.js';
import { median, milliseconds } from '../timing.js';

const thinker = { think: async () => '__none__' };
const toolCaller = { ...thinker, converse: async () => ({ text: '', toolsUsed: [] }) };

export default async function (context) {
  const requests = context.requests().slice(0, 1000);

  async function measure(work, run) {
    for (const request of requests) await run(request);
    const times = [];
    for (const request of requests) times.push(await milliseconds(() => run(request)));
    context.report({ work, unit: 'ms', ours: median(times) });
  }

  const few = await SkillLoader.fromDirectory(firstSkills(context.skills(), 20), { onDiagnostic() {} });
  const small = new SkillRunner({ llm: thinker, skills: few });
  await measure(`Runner: a request, ${few.length} skills in memory`, (request) => small.run(request));

  const skills = await openSkills(context.pool(), { cache: false });
  const ids = skills.list().map(({ id }) => id);
  const size = `${ids.length.toLocaleString('en')} skills`;
  const runner = new SkillRunner({ llm: toolCaller, skills });
  const agent = new SkillAgent({ name: 'bench', llm: toolCaller, skills });
  let turn = 0;
  await measure(`Runner: routing alone, ${size}`, (request) => skills.route(request, { llm: thinker }));
  await measure(`Runner: a named skill, read from disk`, (request) =>
    runner.runSkill(ids[turn++ % ids.length], request),
  );
  await measure(`Runner: a request with its routing, ${size}`, (request) => runner.run(request));
  await measure(`Runner: a turn of a conversation, ${size}`, (request) => agent.run(request));
  await skills.close();
}
