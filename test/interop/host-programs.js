// Runs Codex and OpenCode on a project, with an empty home folder and nothing to reach but loopback.
import { folder } from '../support/folders.js';
import { peerEnv } from './peers.js';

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

/** The options with which a host, or skillway beside it, is run in `project`. */
export function inProject(project) {
  const home = folder({ '.codex/config.toml': codexConfig(project) });
  const proxies = { HTTP_PROXY: NOWHERE, HTTPS_PROXY: NOWHERE, NO_PROXY: '127.0.0.1,localhost' };
  const lowercase = Object.entries(proxies).map(([name, value]) => [name.toLowerCase(), value]);
  const env = { HOME: home, CODEX_HOME: `${home}/.codex`, PWD: project, npm_config_offline: 'true' };
  return { cwd: project, env: { ...peerEnv, ...proxies, ...Object.fromEntries(lowercase), ...env } };
}
