import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { hosts } from './facts/index.ts';
import type { Host } from './host.ts';

/** The folder that most hosts read, under a project's root and under the home folder. */
export const sharedSkillFolder = '.agents/skills';

/** The hosts' skill folders, relative to a project's root, the shared one first. */
export function projectSkillFolders(): string[] {
  return [...new Set([sharedSkillFolder, ...hosts.flatMap((host) => host.projectFolders.value)])];
}

/** The hosts' skill folders for this user, absolute, the shared one first. */
export function userSkillFolders(): string[] {
  const folders = [`~/${sharedSkillFolder}`, ...hosts.flatMap((host) => host.userFolders.value)];
  return [...new Set(folders.map((folder) => hostPath(folder)))];
}

/**
 * A host's skill folders for this user, written as in the facts. If a variable moves the host's home, it does not read
 * the shared folder.
 */
export function userFoldersOf({ userFolders, homeVariable }: Host): readonly string[] {
  const hasOwnHome = homeVariable && process.env[homeVariable];
  return userFolders.value.filter((folder) => !hasOwnHome || folder !== `~/${sharedSkillFolder}`);
}

/** The dot-folders that hold skills, which a walk enters although it skips all others. */
export const hostDotFolders: ReadonlySet<string> = new Set([
  ...projectSkillFolders().map((folder) => folder.slice(0, folder.indexOf('/'))),
  '.copilot',
]);

/** Expands a leading `~` as a shell would, for a path that has not been through a shell. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, homedir);
}

/** Makes a path of the facts absolute, following the variables that move a host's home. */
export function hostPath(path: string, project = '.'): string {
  if (!path.startsWith('~/')) return resolve(project, path);
  const { APPDATA, CLAUDE_CONFIG_DIR, CODEX_HOME, COPILOT_HOME, GEMINI_CLI_HOME, XDG_CONFIG_HOME } = process.env;
  const appData = process.platform === 'darwin' ? join(homedir(), 'Library/Application Support') : APPDATA;
  const moved = {
    '~/.claude.json': CLAUDE_CONFIG_DIR && join(CLAUDE_CONFIG_DIR, '.claude.json'),
    '~/.claude': CLAUDE_CONFIG_DIR,
    '~/.codex': CODEX_HOME,
    '~/.copilot': COPILOT_HOME,
    '~/.gemini': GEMINI_CLI_HOME && join(GEMINI_CLI_HOME, '.gemini'),
    '~/.config/Code': appData && join(appData, 'Code'),
    '~/.config': XDG_CONFIG_HOME,
  };
  for (const [usual, actual] of Object.entries(moved)) {
    if (actual && `${path}/`.startsWith(`${usual}/`)) return resolve(actual + path.slice(usual.length));
  }
  return join(homedir(), path.slice(2));
}
