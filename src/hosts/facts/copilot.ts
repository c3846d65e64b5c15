import { type Host, ran } from '../host.ts';
import { anyDepth, garbles, refuses, usesBodyText, usesFolderName, usual } from './usual.ts';

export const copilot: Host = {
  id: 'copilot',
  name: 'Copilot CLI',
  version: '1.0.102',
  signs: { programs: ['copilot'], paths: ['~/.copilot'] },
  projectFolders: ran(['.github/skills', '.agents/skills', '.claude/skills']),
  userFolders: ran(['~/.copilot/skills', '~/.agents/skills']),
  reach: ran(anyDepth),
  listsNamesakes: ran(false),
  namedBy: ran('name'),
  fields: { 'disable-model-invocation': 'ran', 'allowed-tools': 'documented' },
  offersManualOnly: ran(false),
  faults: {
    ...usual,
    'unquoted-colon': refuses,
    'description-too-long': refuses,
    'missing-description': usesBodyText,
    'argument-hint-list': refuses,
    'not-utf8': garbles,
    utf16: refuses,
    'invalid-yaml': refuses,
    'unreadable-header': refuses,
    'misplaced-fence': refuses,
    'missing-frontmatter': refuses,
    'missing-name': usesFolderName,
    'name-too-long': refuses,
    'name-characters': refuses,
  },
  listing: ran({
    policy: 'alphabetical',
    budget: { size: 15_000, unit: 'characters' },
    namesBudget: 4900,
    entry:
      '<skill>\n  <name>{name}</name>\n  <description>{description}</description>\n  <location>project</location>\n</skill>\n',
    bareEntry: '{name}, ',
    setting: 'SKILL_CHAR_BUDGET',
  }),
  mcp: ran({
    format: 'json',
    // It reads only the first of these that exists. Claude Code shares that one, and its entry suits both.
    projectFiles: ['.mcp.json', '.github/mcp.json'],
    userFiles: ['~/.copilot/mcp-config.json'],
    key: 'mcpServers',
    stdio: {},
    http: { type: 'http' },
    environment: 'env',
    variables: ran({ reference: '${VAR}' }),
    approval: 'trust this folder',
  }),
};
