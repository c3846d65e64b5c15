import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isExcludedName, isExcludedPath } from '../../catalog/exclusions.ts';
import { checkFileSize } from '../../catalog/refusals.ts';
import { type Diagnostic, explain, SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { isWithin, statOf } from '../../sources/folder/stamp.ts';
import type { PromptDefinition } from '../definitions.ts';
import { type ReadFile, readPrompt } from './read-prompt.ts';

export interface PromptReading {
  prompts: PromptDefinition[];
  /** One for each file that is not served. */
  diagnostics: Diagnostic[];
}

/** Dot-files, a README, and what starts with `_`, where embedded files can live. */
const NO_PROMPT = /^[._]|^readme\./i;

export function requireFolders(folders: readonly string[]): void {
  const missing = folders.find((folder) => !statOf(folder)?.isDirectory());
  if (missing !== undefined)
    throw new SkillwayError('source-not-found', `There is no folder of prompts at "${missing}".`);
}

/** Every Markdown file under the folders. Of two with one name the first is served, and none with a `taken` name. */
export function readPromptFolders(folders: readonly string[], taken: readonly string[]): PromptReading {
  const reading: PromptReading = { prompts: [], diagnostics: [] };
  const holders = new Map(taken.map((name) => [name, 'the server']));
  const report = (path: string, error: unknown): void => {
    const position = error instanceof Error && !SkillwayError.is(error) ? Object(error.cause) : {};
    reading.diagnostics.push({ code: 'invalid-prompt', severity: 'error', message: explain(error), path, ...position });
  };
  for (const root of new Set(folders.map((folder) => resolve(folder)))) {
    for (const path of markdownUnder(root, '', new Set(), report)) {
      try {
        const prompt = readPrompt(path, readerIn(root, path));
        if (holders.has(prompt.name))
          throw new Error(`The name "${prompt.name}" is taken by ${holders.get(prompt.name)}.`);
        holders.set(prompt.name, join(root, path));
        reading.prompts.push(prompt);
      } catch (error) {
        report(join(root, path), error);
      }
    }
  }
  return reading;
}

function markdownUnder(
  root: string,
  path: string,
  seen: Set<string>,
  report: (path: string, error: unknown) => void,
): string[] {
  const folder = join(root, path);
  try {
    const real = realpathSync.native(folder);
    if (seen.has(real)) return [];
    seen.add(real);
    if (path.split('/').length - 1 > limits.folderDepth)
      throw new Error(`It is over the limit of ${limits.folderDepth} folders deep.`);
    return readdirSync(folder)
      .sort()
      .flatMap((name) => {
        const kind = statOf(join(folder, name))?.isDirectory() ? 'folder' : 'file';
        if (NO_PROMPT.test(name) || isExcludedName(name, kind)) return [];
        if (kind === 'folder') return markdownUnder(root, `${path}${name}/`, seen, report);
        return /\.(md|markdown)$/i.test(name) ? path + name : [];
      });
  } catch (error) {
    report(folder, error);
    return [];
  }
}

/** The prompt's own file may be a link to anywhere. What it embeds must lie in the folder, and be no secret. */
function readerIn(root: string, promptPath: string): ReadFile {
  return (path, maxBytes) => {
    const file = join(root, path);
    const stats = statOf(file);
    if (!stats?.isFile()) throw new Error(`There is no file "${path}".`);
    const [realRoot, real] = [realpathSync.native(root), realpathSync.native(file)];
    if (path !== promptPath) {
      if (!isWithin(realRoot, real)) throw new Error(`"${path}" lies outside the folder of prompts.`);
      if (isExcludedPath(real.slice(realRoot.length + 1).replaceAll('\\', '/')))
        throw new Error(`"${path}" has the name of a file that is never served.`);
    }
    checkFileSize(path, stats.size, { maxBytes });
    return readFileSync(real);
  };
}
