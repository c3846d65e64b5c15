import { documented, ran, unconfirmed, type Host, type Listing } from './host.ts';
import { cuts, loads, refuses, skips, usual } from './treatments.ts';

/** When the facts were gathered. Hosts were run on Linux, signed out, for one request, with a stand-in model. */
export const factsDate = '2027-01-02';

const usesBodyText = loads('describes it with text from the body');
const unknownListing = unconfirmed<Listing>({ policy: 'whole', entry: '- {name}: {description}\n' });

const claudeCode: Host = {
  id: 'claude-code',
  name: 'Claude Code',
  version: '2.1.358',
  signs: { programs: ['claude'], paths: ['.claude', '~/.claude', '~/.claude.json'] },
  projectFolders: ran(['.claude/skills']),
  userFolders: ran(['~/.claude/skills']),
  findsNested: ran(false),
  namedBy: ran('folder'),
  fields: {
    'disable-model-invocation': 'ran',
    arguments: 'ran',
    when_to_use: 'ran',
    paths: 'ran',
    'user-invocable': 'documented',
    'argument-hint': 'documented',
    context: 'documented',
    agent: 'documented',
    model: 'documented',
    effort: 'documented',
    'allowed-tools': 'documented',
    'disallowed-tools': 'documented',
    hooks: 'documented',
    shell: 'documented',
  },
  offersManualOnly: ran(false),
  faults: {
    ...usual,
    'description-too-long': cuts('cuts the description near 1,536 characters'),
    'missing-description': usesBodyText,
    'name-mismatch': loads('goes by the folder, with the name as an alias'),
  },
  listing: ran({
    policy: 'names-first',
    budget: 30_000,
    descriptionLength: 1536,
    entry: '- {name}: {description}\n',
    bareEntry: '- {name}\n',
    setting: 'skillListingBudgetFraction',
  }),
  mcp: ran({
    format: 'json',
    projectFiles: ['.mcp.json'],
    userFiles: ['~/.claude.json'],
    key: 'mcpServers',
    stdio: {},
    http: { type: 'http' },
    token: ran({ reference: '${VAR}' }),
    approval: 'approve the server when it asks',
  }),
};

const codex: Host = {
  id: 'codex',
  name: 'Codex',
  version: '0.177.4',
  signs: { programs: ['codex'], paths: ['.codex', '~/.codex'] },
  projectFolders: ran(['.agents/skills', '.codex/skills']),
  userFolders: ran(['~/.agents/skills', '/etc/codex/skills', '~/.codex/skills']),
  findsNested: ran(true),
  namedBy: ran('name'),
  fields: {},
  offersManualOnly: ran(true),
  policyFile: ran('agents/openai.yaml'),
  faults: {
    ...usual,
    'byte-order-mark': skips,
    'description-too-long': cuts('cuts the description at 1,024 characters'),
  },
  listing: ran({
    policy: 'names-only',
    budget: 21_760,
    descriptionLength: 1024,
    entry: '- {name}: {description} (file: {path})\n',
    bareEntry: '- {name}: (file: {path})\n',
    setting: '--disable omit_skill_descriptions, and max_context_tokens under [skills]',
  }),
  mcp: ran({
    format: 'toml',
    projectFiles: ['.codex/config.toml'],
    userFiles: ['~/.codex/config.toml'],
    key: 'mcp_servers',
    stdio: {},
    http: {},
    token: ran({ field: 'bearer_token_env_var' }),
    approval: 'trust this project',
  }),
};

const copilot: Host = {
  id: 'copilot',
  name: 'Copilot CLI',
  version: '1.0.102',
  signs: { programs: ['copilot'], paths: ['~/.copilot'] },
  projectFolders: ran(['.github/skills', '.agents/skills', '.claude/skills']),
  userFolders: ran(['~/.copilot/skills', '~/.agents/skills']),
  findsNested: ran(true),
  namedBy: ran('name'),
  fields: { 'disable-model-invocation': 'ran', 'allowed-tools': 'documented' },
  offersManualOnly: ran(false),
  faults: {
    ...usual,
    'unquoted-colon': refuses,
    'description-too-long': refuses,
    'missing-description': usesBodyText,
    'argument-hint-list': refuses,
  },
  listing: ran({
    policy: 'alphabetical',
    budget: 15_000,
    entry:
      '<skill>\n  <name>{name}</name>\n  <description>{description}</description>\n  <location>project</location>\n</skill>\n',
    bareEntry: '{name}, ',
    setting: 'SKILL_CHAR_BUDGET',
  }),
  mcp: ran({
    format: 'json',
    projectFiles: ['.github/mcp.json'],
    userFiles: ['~/.copilot/mcp-config.json'],
    key: 'mcpServers',
    stdio: { type: 'local', tools: ['*'] },
    http: { type: 'http', tools: ['*'] },
    token: unconfirmed({ reference: '${VAR}' }),
  }),
};

const vscode: Host = {
  id: 'vscode',
  name: 'VS Code',
  signs: { programs: ['code'], paths: ['.vscode', '~/.vscode'] },
  projectFolders: documented(['.github/skills', '.agents/skills', '.claude/skills']),
  userFolders: documented(['~/.copilot/skills', '~/.agents/skills', '~/.claude/skills']),
  findsNested: unconfirmed(false),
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
    token: documented({ reference: '${env:VAR}' }),
  }),
};

const cursor: Host = {
  id: 'cursor',
  name: 'Cursor',
  signs: { programs: ['cursor', 'cursor-agent'], paths: ['.cursor', '~/.cursor'] },
  projectFolders: documented(['.agents/skills', '.cursor/skills', '.claude/skills', '.codex/skills']),
  userFolders: documented(['~/.agents/skills', '~/.cursor/skills', '~/.claude/skills', '~/.codex/skills']),
  findsNested: documented(true),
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
    token: documented({ reference: '${env:VAR}' }),
  }),
};

const xmlEntry =
  '  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n    <location>{path}</location>\n  </skill>\n';

const gemini: Host = {
  id: 'gemini',
  name: 'Gemini CLI',
  version: '0.72.0',
  signs: { programs: ['gemini'], paths: ['.gemini', '~/.gemini'] },
  projectFolders: ran(['.gemini/skills', '.agents/skills']),
  userFolders: ran(['~/.gemini/skills', '~/.agents/skills']),
  findsNested: ran(false),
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
    token: unconfirmed({ reference: '${VAR}' }),
    approval: 'trust this folder',
  }),
};

const opencode: Host = {
  id: 'opencode',
  name: 'OpenCode',
  version: '1.19.5',
  signs: { programs: ['opencode'], paths: ['.opencode', 'opencode.json', 'opencode.jsonc', '~/.config/opencode'] },
  projectFolders: ran(['.opencode/skills', '.agents/skills', '.claude/skills']),
  userFolders: ran(['~/.config/opencode/skills', '~/.opencode/skills', '~/.agents/skills', '~/.claude/skills']),
  findsNested: ran(true),
  namedBy: ran('name'),
  fields: {},
  offersManualOnly: ran(true),
  faults: usual,
  listing: ran({ policy: 'whole', entry: xmlEntry }),
  mcp: ran({
    format: 'json',
    projectFiles: ['opencode.json', 'opencode.jsonc'],
    userFiles: ['~/.config/opencode/opencode.json', '~/.config/opencode/opencode.jsonc'],
    key: 'mcp',
    stdio: { type: 'local' },
    http: { type: 'remote' },
    commandIsList: true,
    token: documented({ reference: '{env:VAR}' }),
  }),
};

/** A host of which only the skill folders are known. */
function foldersOnly(id: string, name: string, projectFolders: string[], userFolder: string): Host {
  return {
    id,
    name,
    signs: { programs: [id], paths: [] },
    projectFolders: documented(projectFolders),
    userFolders: documented([userFolder]),
    findsNested: unconfirmed(false),
    namedBy: unconfirmed('name'),
    fields: {},
    offersManualOnly: unconfirmed(true),
    faults: {},
    listing: unknownListing,
  };
}

export const hosts: readonly Host[] = [
  claudeCode,
  codex,
  copilot,
  vscode,
  cursor,
  gemini,
  opencode,
  foldersOnly('windsurf', 'Windsurf', ['.windsurf/skills'], '~/.codeium/windsurf/skills'),
  foldersOnly('kiro', 'Kiro', ['.kiro/skills'], '~/.kiro/skills'),
  foldersOnly('goose', 'Goose', ['.agents/skills'], '~/.config/agents/skills'),
];
