// Tool classes over HTTP on loopback, measured as in serve.js: the server's CPU time a request, after a warm-up, as
// the median of rounds taken in turns. Searches go round 2,000 different ones, and each is checked to find a tool.
import { compare, onHttp, peer, using } from '../servers/drive.js';
import { inventory, searches } from '../servers/tool-inventory.js';

const unit = 'µs';
const call = 'tools/call';
const echo = [{ name: inventory(20)[7].name, arguments: { text: 'Is anyone there?' } }];

async function searching(server, input, wordingOf) {
  const calls = searches.map((search) => ({ name: 'search_tools', arguments: { [input]: wordingOf(search) } }));
  for (const params of calls) {
    const { structuredContent } = await server.ask(call, params);
    if (structuredContent.result.length === 0) throw new Error(`Nothing was found for ${JSON.stringify(params)}.`);
  }
  return [server, call, calls];
}

export default async function ({ report }) {
  const ours = (...args) => onHttp(peer('framework-tools', ...args));
  const starting = [
    onHttp(peer('sdk-tools', '20')),
    ours('20'),
    ours('2000'),
    ours('2000', 'bm25'),
    ours('2000', 'regex'),
  ];
  await using(starting, async (sdk, few, many, bm25, regex) => {
    const cost = await compare(5000, {
      sdk: [sdk, call, echo],
      few: [few, call, echo],
      many: [many, call, echo],
      bm25: await searching(bm25, 'query', ({ query }) => query),
    });
    // A pattern scans the tools and takes longer, so checking that each one finds a tool is warm-up enough.
    for (const kind of ['words', 'expression']) {
      const [, , calls] = await searching(regex, 'pattern', (search) => search[kind]);
      cost[`regex, ${kind}`] = await regex.cost(calls.length, call, calls);
    }
    report({ work: 'Echo tool class, of 20', unit, ours: cost.few, peer: 'Official SDK', theirs: cost.sdk });
    report({ work: 'Echo tool class, of 2,000', unit, ours: cost.many, peer: 'Ours of 20', theirs: cost.few });
    for (const kind of Object.keys(cost).filter((kind) => /^(bm25|regex)/.test(kind)))
      report({ work: `search_tools among 2,000, ${kind}`, unit, ours: cost[kind] });
  });
}
