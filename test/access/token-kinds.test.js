// The claims of real issuers' tokens, signed by an issuer on loopback.
import { describe, expect, test } from 'vitest';
import { serve } from '../server/faces.js';
import { ask, company, get } from './company.js';
import { AUDIENCE, startIssuer } from './issuer.js';

const CLIENT = '6e74172b-be56-4843-9ff4-e66a39bb12e3';

test('where the audience is a client id, only access tokens are accepted', async () => {
  const issuer = await startIssuer();
  const { url } = await serve({ issuer: issuer.url, audience: CLIENT }).listen({ port: 0 });
  const statusOf = async ({ header, ...claims }) =>
    (await ask(url, await issuer.sign({ aud: CLIENT, azp: undefined, ...claims }, { ...issuer.keys[0], header })))
      .status;
  const idTokens = [
    {},
    { azp: CLIENT },
    { azp: 'agent', aud: [CLIENT, 'agent'] },
    { azp: 'agent', nonce: 'n' },
    { roles: ['admin'], ver: '2.0' },
    { at_hash: 'h', client_id: CLIENT, scope: 'openid' },
    { typ: 'ID', azp: 'agent' },
    { token_use: 'id', client_id: 'agent' },
    { header: { typ: 'logout+jwt' }, azp: 'agent' },
  ];
  const accessTokens = [
    { header: { typ: 'at+jwt' } },
    { typ: 'Bearer', azp: CLIENT, nonce: 'n' },
    { token_use: 'access' },
    { scp: 'read', azp: CLIENT, nonce: 'n' },
    { roles: ['admin'], azp: CLIENT, azpacr: '1' },
    { cid: CLIENT },
    { azp: 'agent' },
  ];
  for (const claims of idTokens) expect(await statusOf(claims), JSON.stringify(claims)).toBe(401);
  for (const claims of accessTokens) expect(await statusOf(claims), JSON.stringify(claims)).toBe(200);
});

describe('Entra ID', () => {
  async function withIssuer(options) {
    const [issuer, heard] = [await startIssuer(), []];
    const onError = ({ code, message }) => heard.push(`${code}: ${message}`);
    const { url } = await company({ issuer: issuer.url, publicUrl: AUDIENCE, onError, ...options });
    return { issuer, url, heard, answer: async (claims) => get(url, '/api/skills', await issuer.sign(claims)) };
  }

  test('is asked for the qualified scope, and gives the short one', async () => {
    const { url, answer } = await withIssuer({ scopes: `${AUDIENCE}/read` });
    const metadata = await (await get(url, '/.well-known/oauth-protected-resource/mcp')).json();
    expect(metadata.scopes_supported).toEqual([`${AUDIENCE}/read`]);
    expect((await answer({ scp: 'write read' })).status).toBe(200);
    for (const claims of [{ scp: 'write' }, { scp: '' }, { scope: 'read' }])
      expect((await answer(claims)).status).toBe(403);
  });

  test('is told both issuers of a version 1 token', async () => {
    const { issuer, answer } = await withIssuer();
    const { error_description: reason } = await (await answer({ iss: 'https://sts.windows.net/tenant/' })).json();
    for (const part of ['https://sts.windows.net/tenant/', issuer.url, 'requestedAccessTokenVersion'])
      expect(reason).toContain(part);
  });

  test.each([{ _claim_names: { groups: 'src1' } }, { hasgroups: true }])('omits groups aloud: %j', async (claims) => {
    const { answer, heard } = await withIssuer();
    const refusal = await answer(claims);
    expect([refusal.status, await refusal.text()]).toEqual([403, expect.stringContaining('too many')]);
    expect(heard).toEqual([expect.stringMatching(/^groups-omitted: The token of user-1/)]);

    const open = await withIssuer({ policy: { version: 1, rules: [{ groups: '*', skills: 'shared' }] } });
    expect((await (await open.answer(claims)).json()).skills).toMatchObject([{ id: 'tea' }]);
    const problems = await get(open.url, '/api/console/problems', await open.issuer.sign(claims));
    expect(await problems.text()).toContain('groups-omitted');
  });
});
