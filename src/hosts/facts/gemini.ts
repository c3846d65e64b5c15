import { type Host, ran, unconfirmed } from '../host.ts';
import { topLevel, usual, xmlEntry } from './usual.ts';

const settings = { projectFile: '.gemini/settings.json', userFile: '~/.gemini/settings.json' };

export const gemini: Host = {
  id: 'gemini',
  name: 'Gemini CLI',
  version: '0.72.0',
  signs: { programs: ['gemini'], paths: ['.gemini', '~/.gemini'] },
  projectFolders: ran(['.gemini/skills', '.agents/skills']),
  userFolders: ran(['~/.gemini/skills', '~/.agents/skills']),
  reach: ran(topLevel),
  listsNamesakes: unconfirmed(false),
  namedBy: ran('name'),
  fields: {},
  offersManualOnly: ran(true),
  faults: usual,
  listing: ran({ policy: 'whole', entry: xmlEntry }),
  mcp: ran({
    format: 'json',
    projectFiles: ['.gemini/settings.json'],
    userFiles: ['~/.gemini/settings.json'],
    key: 'mcpServers',
    stdio: {},
    http: { type: 'http' },
    environment: 'env',
    variables: ran({ reference: '${VAR}' }),
    approval: 'trust the folder that you work in',
    approvesUserEntries: true,
    allowList: {
      ...settings,
      path: ['tools', 'allowed'],
      item: 'mcp_{server}_{tool}',
      inEntry: { allowAll: 'trust', onlyTools: 'includeTools' },
    },
  }),
  hooks: ran({ ...settings, promptEvent: 'BeforeAgent', timeoutUnit: 'milliseconds' }),
  // Making Gemini ignore the library would also keep it out of the tree, but then its files could not be read.
  fileTree: ran({ projectFile: settings.projectFile, path: ['context', 'includeDirectoryTree'] }),
  homeVariable: 'GEMINI_CLI_HOME',
};
