// Where `.ci/install-peers` puts other people's programs, and how they are run.
import { delimiter, join } from 'node:path';
import { runProgram } from '../support/command.js';

/** Node 24 comes first here, since several peers do not start on Node 20. */
const binFolders = ['.conda/bin', 'node_modules/.bin'].map((path) => join(import.meta.dirname, path));

/** With the empty home folder of `test/support/setup.js`, this keeps a peer to itself. */
export const peerEnv = {
  PATH: [...binFolders, process.env.PATH].join(delimiter),
  DO_NOT_TRACK: '1',
  DISABLE_TELEMETRY: '1',
  FASTMCP_CHECK_FOR_UPDATES: 'off',
  NO_UPDATE_NOTIFIER: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
};

export const runPeer = (program, args, { env, ...options } = {}) =>
  runProgram(program, args, { ...options, env: { ...peerEnv, ...env } });
