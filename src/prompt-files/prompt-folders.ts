import { lstatSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isExcludedName, isExcludedPath } from '../catalog/exclusions.ts';
import { checkFileSize } from '../catalog/refusals.ts';
import { type Diagnostic, explain, SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { isWithin } from '../paths.ts';
import { statOf } from '../sources/folder/stamp.ts';
import { type FilePrompt, type ReadFile, readPrompt } from './read-prompt.ts';

export interface PromptReading {
  prompts: FilePrompt[];
  /** One for each file that is not served. */
  diagnostics: Diagnostic[];
  /** The folders and the links in them, each with the real folder that it leads to, if any. */
  links: Map<string, string | undefined>;
}

/** Dot-files, a README, and what starts with `_`, where embedded files can live. */
const NO_PROMPT = /^[._]|^readme\./i;

export function requireFolders(folders: readonly string[]): void {
  const missing = folders.find((folder) => !statOf(folder)?.isDirectory());
  if (missing !== undefined) throw noFolder(missing);
}

function noFolder(path: string): SkillwayError {
  return new SkillwayError('source-not-found', `There is no folder of prompts at "${path}".`);
}

function realFolderOf(path: string): string | undefined {
  return statOf(path)?.isDirectory() ? realpathSync.native(path) : undefined;
}

/** Every Markdown file under the folders. Of two with one name the first is served, and none with a `taken` name. */
export function readPromptFolders(folders: readonly string[], taken: readonly string[]): PromptReading {
  const reading: PromptReading = { prompts: [], diagnostics: [], links: new Map() };
  const holders = new Map(taken.map((name) => [name, 'the server']));
  const report = (path: string, error: unknown): void => {
    const position = error instanceof Error && !SkillwayError.is(error) ? Object(error.cause) : {};
    reading.diagnostics.push({ code: 'invalid-prompt', severity: 'error', message: explain(error), path, ...position });
  };
  for (const root of new Set(folders.map((folder) => resolve(folder)))) {
    reading.links.set(root, realFolderOf(root));
    if (!reading.links.get(root)) {
      report(root, noFolder(root));
      continue;
    }
    for (const path of markdownUnder(root, '', { seen: new Set(), links: reading.links, report })) {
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

interface Walk extends Pick<PromptReading, 'links'> {
  seen: Set<string>;
  report: (path: string, error: unknown) => void;
}

function markdownUnder(root: string, path: string, walk: Walk): string[] {
  const { seen, links, report } = walk;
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
        const child = join(folder, name);
        const kind = statOf(child)?.isDirectory() ? 'folder' : 'file';
        if (NO_PROMPT.test(name) || isExcludedName(name, kind)) return [];
        if (lstatSync(child, { throwIfNoEntry: false })?.isSymbolicLink()) links.set(child, realFolderOf(child));
        if (kind === 'folder') return markdownUnder(root, `${path}${name}/`, walk);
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
