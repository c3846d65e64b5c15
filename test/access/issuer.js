import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { onTestFinished } from 'vitest';

export const AUDIENCE = 'https://skills.test/mcp';

export async function newKey(kid, alg = 'RS256') {
  const { publicKey, privateKey } = await generateKeyPair(alg);
  return { kid, alg, privateKey, jwk: { ...(await exportJWK(publicKey)), kid, alg, use: 'sig' } };
}

/** An issuer on loopback. Its token endpoint grants any client a token of the finance group, for the resource it names. */
export async function startIssuer({ path = '', metadataAt = `${path}/.well-known/openid-configuration` } = {}) {
  const server = createServer(async (request, response) => {
    const body = issuer.isUp && (await answer(request));
    response.writeHead(body ? 200 : issuer.isUp ? 404 : 502, { 'content-type': 'application/json' });
    response.end(JSON.stringify(body || {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;

  async function answer(request) {
    if (request.url === '/keys') return { keys: issuer.keys.map(({ jwk }) => jwk) };
    if (request.url === metadataAt) return issuer.metadata;
    if (request.url !== '/token') return undefined;
    const form = new URLSearchParams(await text(request));
    const claims = { aud: form.get('resource'), scope: form.get('scope'), groups: ['finance'] };
    return { access_token: await issuer.sign(claims), token_type: 'Bearer', expires_in: 600 };
  }

  const issuer = {
    url: origin + path,
    isUp: true,
    keys: [await newKey('first')],
    metadata: {
      issuer: origin + path,
      jwks_uri: `${origin}/keys`,
      token_endpoint: `${origin}/token`,
      authorization_endpoint: `${origin}/authorize`,
      response_types_supported: ['code'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['RS256'],
    },
    sign(claims, { kid, alg, privateKey, header } = issuer.keys[0]) {
      const usual = { iss: issuer.metadata.issuer, aud: AUDIENCE, sub: 'user-1', azp: 'agent', exp: inSeconds(600) };
      return new SignJWT({ ...usual, ...claims }).setProtectedHeader({ kid, alg, ...header }).sign(privateKey);
    },
  };
  return issuer;
}

export const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
