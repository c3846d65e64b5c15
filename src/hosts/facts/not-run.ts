// Hosts that are known only from their documentation.
import { documented, type Host, type HostListing, unconfirmed } from '../host.ts';
import { anyDepth, topLevel } from './usual.ts';

const unknownListing = unconfirmed<HostListing>({ policy: 'whole', entry: '- {name}: {description}\n' });

export const vscode: Host = {
  id: 'vscode',
  name: 'VS Code',
  signs: { programs: ['code'], paths: ['.vscode', '~/.vscode'] },
  projectFolders: documented(['.github/skills', '.agents/skills', '.claude/skills']),
  userFolders: documented(['~/.copilot/skills', '~/.agents/skills', '~/.claude/skills']),
  reach: unconfirmed(topLevel),
  listsNamesakes: unconfirmed(false),
  namedBy: unconfirmed('name'),
  fields: {
    'disable-model-invocation': 'documented',
    'user-invocable': 'documented',
    'argument-hint': 'documented',
    context: 'documented',
  },
  offersManualOnly: documented(false),
  faults: {},
  listing: unknownListing,
  mcp: documented({
    format: 'json',
    projectFiles: ['.vscode/mcp.json'],
    userFiles: ['~/.config/Code/User/mcp.json'],
    key: 'servers',
    stdio: { type: 'stdio' },
    http: { type: 'http' },
    environment: 'env',
    // Reports differ on whether it expands this in a header.
    variables: unconfirmed({ reference: '${env:VAR}' }),
  }),
};

export const cursor: Host = {
  id: 'cursor',
  name: 'Cursor',
  signs: { programs: ['cursor', 'cursor-agent'], paths: ['.cursor', '~/.cursor'] },
  projectFolders: documented(['.agents/skills', '.cursor/skills', '.claude/skills', '.codex/skills']),
  userFolders: documented(['~/.agents/skills', '~/.cursor/skills', '~/.claude/skills', '~/.codex/skills']),
  reach: documented(anyDepth),
  listsNamesakes: unconfirmed(false),
  namedBy: unconfirmed('name'),
  fields: {
    'disable-model-invocation': 'documented',
    paths: 'documented',
    globs: 'documented',
    icon: 'documented',
    color: 'documented',
  },
  offersManualOnly: documented(false),
  faults: {},
  listing: unknownListing,
  mcp: documented({
    format: 'json',
    projectFiles: ['.cursor/mcp.json'],
    userFiles: ['~/.cursor/mcp.json'],
    key: 'mcpServers',
    stdio: {},
    http: {},
    environment: 'env',
    variables: documented({ reference: '${env:VAR}' }),
  }),
};

/** Now called Devin Desktop. */
export const windsurf = foldersOnly(
  'windsurf',
  'Windsurf',
  ['.windsurf/skills', '.devin/skills', '.agents/skills'],
  ['~/.codeium/windsurf/skills', '~/.agents/skills'],
);
export const kiro = foldersOnly('kiro', 'Kiro', ['.kiro/skills'], ['~/.kiro/skills']);
export const goose = foldersOnly(
  'goose',
  'Goose',
  ['.agents/skills', '.goose/skills', '.claude/skills'],
  ['~/.config/agents/skills', '~/.config/goose/skills', '~/.claude/skills'],
);

/** A host of which only the skill folders are known. */
function foldersOnly(id: string, name: string, projectFolders: string[], userFolders: string[]): Host {
  return {
    id,
    name,
    signs: { programs: [id], paths: [] },
    projectFolders: documented(projectFolders),
    userFolders: documented(userFolders),
    reach: unconfirmed(topLevel),
    listsNamesakes: unconfirmed(false),
    namedBy: unconfirmed('name'),
    fields: {},
    offersManualOnly: unconfirmed(true),
    faults: {},
    listing: unknownListing,
  };
}
