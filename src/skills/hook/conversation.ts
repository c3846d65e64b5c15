import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder, disused } from '../../catalog/cache-folder.ts';
import type { Skill } from '../../catalog/skill.ts';

const MOST_CONVERSATIONS = 200;

/**
 * Returns the skills that this conversation has not been told of yet, and records that it now has. Each record is an
 * empty file that only one process can create, so a project's hook and the user's hook never both name a skill.
 */
export function newToConversation(session: string, skills: readonly Skill[]): Skill[] {
  const root = join(cacheFolder(), 'conversations-v1');
  const folder = join(root, shortHash(session));
  return skills.filter(({ name, description }) => {
    try {
      if (mkdirSync(folder, { recursive: true, mode: 0o700 })) prune(root);
      writeFileSync(join(folder, shortHash(`${name}\0${description}`)), '', { flag: 'wx' });
      return true;
    } catch (error) {
      // Without a cache to write in, a repeated suggestion is better than none.
      const { code, syscall } = error as NodeJS.ErrnoException;
      return code !== 'EEXIST' || syscall !== 'open';
    }
  });
}

function prune(root: string): void {
  const folders = readdirSync(root).map((name) => join(root, name));
  for (const folder of disused(folders, MOST_CONVERSATIONS)) rmSync(folder, { recursive: true, force: true });
}

const shortHash = (text: string): string => hash('sha256', text).slice(0, 32);
