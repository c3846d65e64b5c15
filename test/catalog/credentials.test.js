import { memorySource } from 'skillway';
import { expect, it } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';

const pem = (kind, lines = 1) =>
  `-----BEGIN ${kind}-----\n${`${'Ab1+'.repeat(16)}\n`.repeat(lines)}-----END ${kind}-----\n`;
const named = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, 'password=hunter22']));

const secret = {
  ...named(`prod.env config/Staging.ENV .env-prod .env_local app.env.local prod.env.bak .dev.vars .dev.vars.staging
    .kube/config .docker/config.json terraform.tfstate terraform.tfstate.backup .streamlit/secrets.toml
    .claude/settings.local.json .config/gh/hosts.yml client_secret_1.apps.json .my.cnf .bash_history secrets.toml`),
  ...named('env.production prod.env.1 server.pem.bak terraform.tfstate.1700000000.backup'),
  '.env copy': 'A=1',
  '.env (1)': 'A=1',
  'b/.npmrc': '//registry.example.com/:_authToken=npm_k3XxxQ9yOUr7Lm2\n',
  'joined.crt': pem('CERTIFICATE').trimEnd() + pem('PRIVATE KEY'),
  'office.ovpn': `<ca>\n${pem('CERTIFICATE', 400)}</ca>\n<key>\n${pem('PRIVATE KEY')}</key>\n`,
  '.npmrc': '//registry.example.com/:_authToken=a1b2c3d4\n',
  'web/.yarnrc.yml': Buffer.from('\ufeffnpmAuthToken: "a1b2c3d4"\r\n', 'utf16le'),
  'pip.conf': '[global]\nindex-url = https://me:a1b2c3d4@pypi.example.com/simple\n',
  '.mcp.json': '{"env":{"SERVICE_API_KEY":"a1b2c3d4"}}',
  'token.json': '{"refresh_token":"1//a1b2c3d4"}',
  'server.crt': pem('CERTIFICATE', 400) + pem('PRIVATE KEY'),
  'export.txt': `Bag Attributes\n    localKeyID: 01\nKey Attributes: <No Attributes>\n${pem('ENCRYPTED PRIVATE KEY')}`,
  'ec.params': pem('EC PARAMETERS') + pem('EC PRIVATE KEY'),
  'tls.yaml': `key: |\n${pem('RSA PRIVATE KEY').replaceAll(/^/gm, '  ')}`,
};

const kept = {
  ...named(`.env.example .env.sample .env.local.template .env.dist example.env .dev.vars.example secrets.example.toml
    vite.env.d.ts env.py config.json .claude/settings.json .streamlit/config.toml secrets.md docker/config.json`),
  'a/.npmrc': 'registry=https://registry.example.com\n//registry.example.com/:_authToken=${NPM_TOKEN}\n',
  'c/.npmrc': '//registry.example.com/:_authToken=npm_xxxxxxxx\n',
  'a/.mcp.json': '{"env":{"SERVICE_API_KEY":"<your key>"}}',
  'tokens.json': '{"color":{"token":"#ff0000"},"primaryToken":"blue-500"}',
  'chain.crt': pem('CERTIFICATE') + pem('CERTIFICATE'),
  'howto.txt': `-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\n${pem('CERTIFICATE')}`,
};

it.each([
  ['a folder', folder],
  ['memory', memorySource],
])('withholds credentials in %s, and keeps templates and plain settings', async (_, sourceOf) => {
  const skills = await opened(sourceOf({ 'SKILL.md': skillText('one'), ...secret, ...kept }));
  expect((await skills.paths('one')).toSorted()).toEqual(['SKILL.md', ...Object.keys(kept)].toSorted());
  for (const path of Object.keys(secret))
    await expect(skills.read('one', path), path).rejects.toMatchObject({ code: 'file-not-found' });
});
