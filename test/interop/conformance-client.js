// The client that the conformance suite runs: it does what a scenario calls for, against the URL that it is given.
import { connectTo, listSkills, syncSkills } from '../../dist/client/index.js';
import { openSkills } from '../../dist/skills/index.js';

const [way, url] = process.argv.slice(2);
const onlyLists = process.env.MCP_CONFORMANCE_SCENARIO.endsWith('no-prefetch');

if (way === 'client') {
  const client = await connectTo(url);
  await (onlyLists ? listSkills(client) : syncSkills(client, 'skills')).finally(() => client.close());
} else {
  const skills = await openSkills(url);
  try {
    for (const { id } of onlyLists ? [] : skills.list()) {
      await skills.load(id);
      for (const path of await skills.paths(id)) await skills.read(id, path);
    }
  } finally {
    await skills.close();
  }
}
