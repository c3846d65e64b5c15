// Opens a source, and makes the calls that its parent sends.
import { explain } from '../../dist/errors.js';
import { openSkills } from '../../dist/skills/index.js';

const opening = openSkills(process.argv[2]);
opening.catch(() => {});

process.on('message', async ([member, ...args]) => {
  try {
    const skills = await opening;
    process.send({ result: member === 'diagnostics' ? skills.diagnostics : await skills[member](...args) });
  } catch (error) {
    process.send({ error: explain(error) });
  }
});
