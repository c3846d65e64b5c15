// Runs real agent hosts on a project, with an empty home folder and nothing to reach but loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { folder, writeFiles } from '../support/folders.js';
import { peerEnv, runPeer } from './peers.js';

/** Nothing listens on the discard port, so whatever a host would fetch fails at once. */
const NOWHERE = 'http://127.0.0.1:9';

const codexConfig = (project) => `check_for_update_on_startup = false
model_provider = "none"

[model_providers.none]
name = "none"
base_url = "${NOWHERE}/v1"

[analytics]
enabled = false

[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`;

const geminiSettings = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
};

/** The options with which a host, or skillway beside it, is run in `project`. */
export function inProject(project) {
  const home = folder({
    '.codex/config.toml': codexConfig(project),
    '.gemini/settings.json': JSON.stringify(geminiSettings),
  });
  const proxies = { HTTP_PROXY: NOWHERE, HTTPS_PROXY: NOWHERE, NO_PROXY: '127.0.0.1,localhost' };
  const lowercase = Object.entries(proxies).map(([name, value]) => [name.toLowerCase(), value]);
  // No key or setting of whoever runs the tests reaches a host.
  const unset = Object.keys(process.env).flatMap((name) => (name.startsWith('SKILLWAY_') ? [] : [[name, undefined]]));
  const env = { HOME: home, CODEX_HOME: `${home}/.codex`, PWD: project, NO_COLOR: '1', npm_config_offline: 'true' };
  return { cwd: project, env: { ...Object.fromEntries([...unset, ...lowercase]), ...peerEnv, ...proxies, ...env } };
}

/** Starts `codex app-server`, and resolves to a function that sends it a request. */
export async function codexServer({ cwd, env }) {
  const codex = spawn('codex', ['app-server'], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const exit = once(codex, 'exit');
  onTestFinished(() => codex.kill() && exit);
  const lines = createInterface({ input: codex.stdout })[Symbol.asyncIterator]();
  const send = (message) => codex.stdin.write(`${JSON.stringify(message)}\n`);
  let id = 0;
  const request = async (method, params) => {
    send({ id: ++id, method, params });
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const reply = JSON.parse(line.value);
      if (reply.id !== id || reply.method) continue;
      if (reply.error) throw new Error(reply.error.message);
      return reply.result;
    }
    throw new Error('Codex has ended.');
  };
  await request('initialize', { clientInfo: { name: 'skillway-test', version: '1' } });
  send({ method: 'initialized' });
  return request;
}

/**
 * For each host: `consent` does what `connect` leaves to the user, `ask` sends one prompt to the model at `url`, and
 * `load` and `read` are the steps with which that model loads a skill and reads a file.
 */
export const hostPrograms = {
  'claude-code': {
    consent() {},
    ask(prompt, url, { cwd, env }) {
      const quiet = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' };
      const model = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'none' };
      return runPeer('claude', ['-p', prompt], { cwd, env: { ...env, ...quiet, ...model } });
    },
    load: (name) => ({ tool: 'mcp__skillway__load_skill', input: { name } }),
    read: (path) => ({ tool: 'Read', input: { file_path: path } }),
  },

  codex: {
    async consent(options) {
      const { data } = await (await codexServer(options))('hooks/list', { cwds: [options.cwd] });
      for (const { key, currentHash } of data[0].hooks) {
        const trust = `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
        appendFileSync(`${options.env.CODEX_HOME}/config.toml`, trust);
      }
    },
    ask: (prompt, url, options) =>
      runPeer(
        'codex',
        ['exec', '--skip-git-repo-check', '-c', `model_providers.none.base_url="${url}/v1"`, prompt],
        options,
      ),
    load: (name) => ({
      tool: 'exec',
      input: `text((await tools.mcp__skillway__load_skill({ name: "${name}" })).content[0].text)`,
    }),
    read: (path) => ({
      tool: 'exec',
      input: `text(await tools.exec_command({ cmd: ${JSON.stringify(`cat '${path}'`)} }))`,
    }),
  },

  gemini: {
    consent: ({ cwd, env }) =>
      writeFiles(env.HOME, { '.gemini/trustedFolders.json': JSON.stringify({ [cwd]: 'TRUST_FOLDER' }) }),
    ask(prompt, url, { cwd, env }) {
      const model = { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'none' };
      return runPeer('gemini', ['--model', 'gemini-2.5-flash', '-p', prompt], { cwd, env: { ...env, ...model } });
    },
    load: (name) => ({ tool: 'mcp_skillway_load_skill', input: { name } }),
    read: (path) => ({ tool: 'read_file', input: { file_path: path } }),
  },

  opencode: {
    // It asks for no consent. But with any plugin it waits until it has installed a package, which needs the network.
    consent({ cwd, env }) {
      const dependencies = { '@opencode-ai/plugin': '*' };
      const installed = {
        'package.json': JSON.stringify({ dependencies }),
        'package-lock.json': JSON.stringify({ packages: { '': { dependencies } } }),
        'node_modules/.keep': '',
      };
      for (const root of [`${cwd}/.opencode`, `${env.HOME}/.config/opencode`]) writeFiles(root, installed);
    },
    ask(prompt, url, { cwd, env }) {
      const provider = {
        local: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1` }, models: { model: {} } },
      };
      const config = JSON.stringify({ model: 'local/model', enabled_providers: ['local'], provider });
      // With a title, it asks the model for none.
      return runPeer('opencode', ['run', '--title', 'test', prompt], {
        cwd,
        env: { ...env, OPENCODE_CONFIG_CONTENT: config },
      });
    },
    load: (name) => ({ tool: 'skillway_load_skill', input: { name } }),
    read: (path) => ({ tool: 'read', input: { filePath: path } }),
  },
};
