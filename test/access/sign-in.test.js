import { hash } from 'node:crypto';
import { request } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { ClientCredentialsProvider, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { UnsecuredJWT } from 'jose';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { call, clientOn, rpc, serve } from '../server/faces.js';
import { folder } from '../support/folders.js';
import { ask, bearer, company, get, refusalOf, say, SECRET, signedIn, tokens } from './company.js';
import { AUDIENCE, inSeconds, newKey, startIssuer } from './issuer.js';

const [FIRST, SECOND] = ['first-0123456789abcdef', 'c2Vjb25k/0123456789+ab=='];
const whoAmI = {
  name: 'who',
  handler: (_, { authInfo: { extra } }) => say([extra.subject, ...extra.groups].join('|')),
};
const listen = async (options) => (await serve({ tools: [whoAmI], ...options }).listen({ port: 0 })).url;
const who = async (url, token) => call(await signedIn(url, token), 'who');
const statusOf = async (url, token) => (await ask(url, token)).status;
const saved = (content) => ({ tokensFile: join(folder({ tokens: content }), 'tokens') });

describe('static tokens', () => {
  const text = `# Who may call.\n\n${FIRST}  ci  eng "Domain Users"  # the pipeline\n${SECOND} bot\n`;
  test.each([
    ['plain', text],
    ['with a mark and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['with tabs and commas', `\t${FIRST}\tci\teng, 'Domain Users'\r${SECOND}\tbot\t`],
    ['from a spreadsheet', `"${FIRST}";"ci";"eng";"Domain Users"\n"${SECOND}";"bot";"";""\n"";"";"";""`],
    ['as digests', text.replace(FIRST, `sha256:${hash('sha256', FIRST).toUpperCase()}`)],
  ])('are read from a file %s', async (_, content) => {
    const url = await listen(saved(content));
    expect([await who(url, FIRST), await who(url, SECOND)]).toEqual(['ci|eng|Domain Users', 'bot']);
    expect(await statusOf(url, `sha256:${hash('sha256', FIRST)}`)).toBe(401);
  });

  test.each([
    [`${FIRST},${SECOND}`, /^token-[\da-f]{8}$/],
    [`${FIRST} ci eng, ${SECOND} bot ops qa`, /^bot\|ops\|qa$/],
    [`${FIRST} ci\nBearer ${SECOND} bot\n`, /^bot$/],
  ])('are read from the list %j', async (list, second) => {
    expect(await who(await listen({ tokens: list }), SECOND)).toMatch(second);
  });

  test.each([
    [() => saved(`${FIRST}\nci ${SECOND}`), 'tokens:2: a token must have 16'],
    [() => saved(`ci=${FIRST}`), 'may hold only'],
    [() => saved(`${FIRST} ci\n${FIRST} bot`), 'tokens:2: an earlier entry'],
    [() => saved(',continuous-integration,eng'), 'tokens:1: a token must have 16'],
    [() => saved('# none yet\n'), 'holds no token'],
    [() => ({ tokensFile: folder() }), 'cannot be read'],
    [() => ({ tokens: `${FIRST} ci eng,platform-engineering` }), 'a token or a group'],
    [() => ({ tokens: [{ token: undefined }] }), 'tokens[0]'],
    [() => ({ tokens: [] }), 'holds no token'],
    [() => ({ tokens: ' ' }), 'is empty'],
  ])('a fault (%#) stops the start, and quotes no token', (options, words) => {
    expect(refusalOf(options())).toContain(words);
    expect(refusalOf(options())).not.toContain('0123456789');
  });

  test('go in the header and nowhere else', async () => {
    const url = await listen({ tokens: FIRST });
    const refused = await ask(`${url}?access_token=${FIRST}`);
    expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([401, 'Bearer realm="skillway"']);
    expect(
      (await fetch(url, rpc('modern', 'tools/list', {}, { headers: { authorization: `bearer  ${FIRST}` } }))).status,
    ).toBe(200);
    expect((await get(url, '/.well-known/oauth-protected-resource')).status).toBe(404);
  });

  test('allow an address other than loopback', async () => {
    // The server does not take this spelling for loopback, so the test opens no port to the network.
    const address = { host: '127.1', port: 0 };
    await expect(serve().listen(address)).rejects.toThrow('without signing in');
    const { url } = await serve({ tokens: FIRST }).listen(address);
    expect([await statusOf(url), await statusOf(url, FIRST)]).toEqual([401, 200]);
  });

  test('without a policy, open everything', async () => {
    const { url } = await company({ policy: undefined });
    expect(await (await get(url, '/llms.txt', tokens.nobody)).text()).toContain(SECRET);
    expect((await get(url, '/metrics', tokens.nobody)).status).toBe(200);
  });
});

describe('an issuer', () => {
  async function withIssuer(options, layout) {
    const issuer = await startIssuer(layout);
    return { issuer, url: await listen({ issuer: issuer.url, publicUrl: 'https://skills.test', ...options }) };
  }

  test('is named in the challenge and the metadata', async () => {
    const { issuer, url } = await withIssuer({ scopes: 'skills:read' });
    const where =
      'scope="skills:read", resource_metadata="https://skills.test/.well-known/oauth-protected-resource/mcp"';
    const challenge = async (token) => {
      const { status, headers } = await ask(url, token);
      return `${status} ${headers.get('www-authenticate')}`;
    };
    expect(await challenge()).toBe(`401 Bearer realm="skillway", ${where}`);
    expect(await challenge('a.b.c')).toMatch(new RegExp(`^401 Bearer error="invalid_token".*${where}$`));
    expect(await challenge(await issuer.sign({ scope: 'mail' }))).toMatch(/^403 Bearer error="insufficient_scope"/);
    expect(await statusOf(url, await issuer.sign({ scp: ['mail', 'skills:read'] }))).toBe(200);
    for (const path of ['/.well-known/oauth-protected-resource', '/.well-known/oauth-protected-resource/mcp'])
      expect(await (await get(url, path)).json()).toMatchObject({
        resource: AUDIENCE,
        authorization_servers: [issuer.url],
      });
  });

  test('is found by the official client, which signs in by itself', async () => {
    const issuer = await startIssuer();
    const { server } = await company({ issuer: issuer.url, publicUrl: AUDIENCE });
    // Stands for the proxy at the public address.
    const proxy = (url, init) =>
      String(url).startsWith(issuer.url) ? fetch(url, init) : server.fetch(new Request(url, init));
    const authProvider = new ClientCredentialsProvider({
      clientId: 'agent',
      clientSecret: 'test',
      expectedIssuer: issuer.url,
    });
    const client = await clientOn(new StreamableHTTPClientTransport(new URL(AUDIENCE), { authProvider, fetch: proxy }));
    expect(await call(client, 'load_skill', { name: 'payroll' })).toContain(SECRET);
  });

  test('vouches only for its own, current tokens for this server', async () => {
    const { issuer, url } = await withIssuer();
    const [head, , signature] = (await issuer.sign()).split('.');
    const claims = { iss: issuer.url, aud: AUDIENCE, sub: 'user-1', exp: inSeconds(60) };
    const bad = {
      audience: await issuer.sign({ aud: 'https://mail.test' }),
      noAudience: await issuer.sign({ aud: undefined }),
      issuer: await issuer.sign({ iss: 'https://other.test' }),
      expired: await issuer.sign({ exp: inSeconds(-1) }),
      endless: await issuer.sign({ exp: undefined }),
      early: await issuer.sign({ nbf: inSeconds(300) }),
      nameless: await issuer.sign({ sub: undefined, azp: undefined }),
      otherKey: await issuer.sign({}, await newKey('first')),
      unknownKey: await issuer.sign({}, await newKey('other', 'ES256')),
      sharedKey: await issuer.sign({}, { kid: 'first', alg: 'HS256', privateKey: Buffer.from(issuer.keys[0].jwk.n) }),
      unsigned: new UnsecuredJWT(claims).encode(),
      altered: [head, Buffer.from(JSON.stringify(claims)).toString('base64url'), signature].join('.'),
    };
    for (const [fault, token] of Object.entries(bad)) expect(await statusOf(url, token), fault).toBe(401);
    expect(await statusOf(url, await issuer.sign({ aud: ['account', AUDIENCE], nbf: inSeconds(5) }))).toBe(200);
  });

  test.each([
    [undefined, { groups: ['eng', 7] }],
    ['realm_access.roles', { realm_access: { roles: ['eng'] } }],
    ['https://claims.test/groups', { 'https://claims.test/groups': 'eng' }],
  ])('gives groups in the claim %s', async (groupsClaim, claims) => {
    const { issuer, url } = await withIssuer({ groupsClaim });
    expect(await who(url, await issuer.sign(claims))).toBe('user-1|eng');
  });

  test('may have a path, a closing slash and only OAuth metadata', async () => {
    const issuer = await startIssuer({ path: '/realm/', metadataAt: '/.well-known/oauth-authorization-server/realm' });
    const url = await listen({ issuer: issuer.url.slice(0, -1), audience: 'api://skills' });
    expect(await statusOf(url, await issuer.sign({ aud: 'api://skills' }))).toBe(200);
    const metadata = await (await get(url, '/.well-known/oauth-protected-resource')).json();
    expect(metadata).toMatchObject({ resource: url, authorization_servers: [issuer.url] });
  });

  test('may add a key', async () => {
    const { issuer, url } = await withIssuer();
    expect(await statusOf(url, await issuer.sign())).toBe(200);
    issuer.keys.unshift(await newKey('second', 'ES256'));
    const token = await issuer.sign();
    // Keys are fetched again at most every five seconds.
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 5001 });
    onTestFinished(() => vi.useRealTimers());
    expect(await statusOf(url, token)).toBe(200);
  });

  test('that is down is reported once, keeps no static token out, and is picked up again', async () => {
    const issuer = Object.assign(await startIssuer(), { isUp: false });
    const heard = [];
    const url = await listen({
      issuer: issuer.url,
      audience: AUDIENCE,
      tokens: FIRST,
      onError: ({ code }) => heard.push(code),
    });
    const token = await issuer.sign();
    expect([await statusOf(url, token), await statusOf(url, token), await statusOf(url, FIRST)]).toEqual([
      503, 503, 200,
    ]);
    issuer.isUp = true;
    await expect.poll(() => statusOf(url, token)).toBe(200);
    expect(heard).toEqual(['issuer-down']);
  });

  test('whose metadata names another is not trusted', async () => {
    const issuer = await startIssuer();
    issuer.metadata.issuer = 'https://other.test';
    expect(await statusOf(await listen({ issuer: issuer.url, audience: AUDIENCE }), await issuer.sign())).toBe(503);
  });

  test.each([
    [{ issuer: 'http://127.0.0.1:1' }, '--audience'],
    [{ issuer: 'http://login.test', audience: 'a' }, 'https://'],
    [{ audience: 'a' }, 'needs an issuer'],
  ])('%j stops the start', (options, words) => {
    expect(refusalOf(options)).toContain(words);
  });

  test('streams end with their token, which is then refused', async () => {
    const { issuer, url } = await withIssuer({ skills: folder() });
    // The first request loads code and keys, which should not use up the token's life.
    expect((await get(url, '/api/skills', await issuer.sign())).status).toBe(200);
    const exp = inSeconds(3);
    const token = await issuer.sign({ exp });
    const headers = bearer(token);
    const streams = await Promise.all([
      fetch(url, { headers: { ...headers, accept: 'text/event-stream' } }),
      fetch(url, rpc('modern', 'subscriptions/listen', { notifications: { toolsListChanged: true } }, { headers })),
      get(url, '/api/console/changes', token),
    ]);
    for (const stream of streams) expect(stream.headers.get('content-type')).toBe('text/event-stream');
    await Promise.all(streams.map((stream) => stream.text()));
    // A timer may fire a millisecond before the clock says that it is due.
    expect(Date.now() + 20).toBeGreaterThan(exp * 1000);
    await expect.poll(Date.now).toBeGreaterThan(exp * 1000);
    expect(await statusOf(url, token)).toBe(401);
  });
});

test("the public URL's name is allowed, and a page may load its own scripts under any name", async () => {
  const status = async (url, headers) =>
    (await once(request(new URL('/healthz', url), { headers }).end(), 'response'))[0].resume().statusCode;
  const url = await listen({ publicUrl: 'https://skills.test' });
  expect([await status(url, { host: 'skills.test' }), await status(url, { host: 'other.test' })]).toEqual([200, 403]);
  const open = (await serve().listen({ port: 0, public: true })).url;
  expect(await status(open, { host: 'other.test', origin: 'http://other.test' })).toBe(200);
  expect(await status(open, { host: 'other.test', origin: 'http://page.test' })).toBe(403);
});

describe('the rate limit', () => {
  test('is for each caller, over all routes but the open ones', async () => {
    const { url } = await company({ rateLimit: 2 });
    expect([await statusOf(url, tokens.support), (await get(url, '/llms.txt', tokens.support)).status]).toEqual([
      200, 200,
    ]);
    for (const refused of [await ask(url, tokens.support), await get(url, '/llms.txt', tokens.support)]) {
      expect(refused.status).toBe(429);
      expect(refused.headers.get('retry-after')).toMatch(/^([1-9]|[12]\d|30)$/);
    }
    expect([await statusOf(url, tokens.finance), (await get(url, '/healthz', tokens.support)).status]).toEqual([
      200, 200,
    ]);
  });

  test('counts a batch in full, goes by address without sign-in, and lifts when it said', async () => {
    const url = await listen({ rateLimit: 60 });
    vi.useFakeTimers({ toFake: ['performance'] });
    onTestFinished(() => vi.useRealTimers());
    const one = rpc('legacy', 'ping');
    const batch = (length) =>
      fetch(url, {
        ...one,
        body: JSON.stringify(Array.from({ length }, (_, id) => ({ jsonrpc: '2.0', id, method: 'ping' }))),
      });
    expect((await batch(60)).status).toBe(200);
    const refused = await ask(url);
    expect([refused.status, (await batch(30)).status]).toEqual([429, 429]);
    vi.advanceTimersByTime(refused.headers.get('retry-after') * 1000);
    expect(await statusOf(url)).toBe(200);
  });

  test('is not escaped with a new token', async () => {
    const issuer = await startIssuer();
    const url = await listen({ issuer: issuer.url, audience: AUDIENCE, rateLimit: 1 });
    const statuses = [];
    for (const claims of [{ jti: '1' }, { jti: '2' }, { sub: 'user-2' }])
      statuses.push(await statusOf(url, await issuer.sign(claims)));
    expect(statuses).toEqual([200, 429, 200]);
  });
});
