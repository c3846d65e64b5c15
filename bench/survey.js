// Times every command, library entry, MCP method and tool, and web route, on catalogs of several sizes that also hold
// awkward skills, to show what grows faster than it should. Each cell is wall milliseconds: the first call, then the
// median of up to four more. In brackets is the longest that the server kept another request waiting meanwhile, where
// that was over 50 ms. `publish` has a suite of its own.
//   node bench/survey.js [--embeddings MODEL] [PART…] [SIZE or FOLDER…]
// With a model, each catalog's vectors are built first, off the clock, unless SKILLWAY_CACHE has them.
// A size is a count of generated skills. A folder of skills is only read: the awkward ones go in a second source.
import { existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { scratch, scratchRoot } from './inputs.js';
import { catalogOf } from './survey/catalog.js';
import { connect, embed, install, read, run, write } from './survey/commands.js';
import { agent, client, format, skills } from './survey/library.js';
import { edits, mcp, web } from './survey/server.js';
import { cellOf } from './survey/cell.js';

const parts = { read, write, install, connect, run, skills, format, agent, client, mcp, web, edits };
const orElse = (given, usual) => (given.length > 0 ? given : usual);
const options = { embeddings: { type: 'string', default: 'off' } };
const { values, positionals: args } = parseArgs({ options, allowPositionals: true });
const chosen = args.filter((arg) => Object.hasOwn(parts, arg));
const catalogs = args.filter((arg) => !chosen.includes(arg));

const table = {};
Object.assign(process.env, { HOME: scratch(), XDG_CACHE_HOME: scratch(), SKILLWAY_EMBEDDINGS: values.embeddings });
process.env.SKILLWAY_CACHE ??= scratch();
try {
  const unknown = catalogs.find((arg) => !/^\d+$/.test(arg) && !existsSync(arg));
  if (unknown) throw new Error(`"${unknown}" is no size, folder or part (${Object.keys(parts).join(', ')}).`);
  for (const given of orElse(catalogs, ['3', '300', '10000', '100000'])) {
    const catalog = catalogOf(given);
    if (values.embeddings !== 'off') await embed(catalog);
    for (const part of orElse(chosen, Object.keys(parts))) {
      await parts[part](catalog, async (work, ...measured) => {
        (table[`${part}: ${work}`] ??= {})[basename(given)] = await cellOf(...measured);
      });
    }
    rmSync(catalog.own, { recursive: true });
  }
} finally {
  console.table(table);
  rmSync(scratchRoot, { recursive: true, force: true });
}
