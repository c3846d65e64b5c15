import { createReadStream, existsSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { usualMainFile } from '../../authoring/find-skill.ts';
import { checkPatchSize, type PatchOptions, type PatchResult, patchSkill } from '../../authoring/patch-skill.ts';
import { SkillwayError } from '../../errors.ts';
import { useCatalog, withSources } from '../catalog.ts';
import { resolveSources, type SourceOptions } from '../resolve-sources.ts';
import { colouredDiff, visible } from '../check/terminal.ts';
import { colour, nearPath, print, printJson, say } from '../output.ts';

type Options = PatchOptions & SourceOptions & { json?: boolean };

export function define(command: Command): void {
  withSources(command)
    .argument('<skill>', "a skill's folder, its main file, or its id")
    .argument('<patch>', 'a JSON file, or - for standard input')
    .option('--base <digest>', "refuse unless this is still the file's SHA-256")
    .option('--allow-widening', 'let the edit grant more tools, or add hooks or text that deserves a look')
    .option('--dry-run', 'show the diff and write nothing')
    .option('--json', 'print the result as JSON')
    .action(async (skill: string, file: string, options: Options) => {
      const patch = await readPatch(file);
      const result = await patchSkill(existsSync(skill) ? skill : await pathOf(skill, options), patch, options);
      if (options.json) printJson(result);
      else show(result, options);
      if (!result.ok) process.exitCode = 1;
    });
}

async function readPatch(file: string): Promise<Buffer> {
  if (file === '-') return readAll(process.stdin);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) {
    checkPatchSize(stats.size);
    return readAll(createReadStream(file));
  }
  const hint = 'Give a JSON file, or - for standard input.';
  throw new SkillwayError('file-not-found', `There is no patch file ${file}.`, { hint });
}

/** Reads a stream within the size limit, since a pipe's size is not known beforehand. */
async function readAll(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    checkPatchSize((size += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function pathOf(id: string, options: Options): Promise<string> {
  const usual = await usualMainFile(id, resolveSources(options.from, options));
  return usual ?? useCatalog({ ...options, ownOnly: true }, (skills) => skills.require(id).path);
}

function show({ ok, path, digest, diff, issues }: PatchResult, { dryRun }: Options): void {
  if (diff) print(colouredDiff(diff));
  for (const { code, message, operationIndex } of issues) {
    const where = operationIndex === undefined ? '' : `operations[${operationIndex}]: `;
    say(`${colour(process.stderr).red(code)}  ${where}${visible(message)}`);
  }
  if (issues.some(({ code }) => code === 'PRIVILEGES_WIDENED')) say('If you mean to allow that, add --allow-widening.');
  say(`${visible(nearPath(path))} ${ok && diff && !dryRun ? 'is now' : 'is unchanged'} at ${digest}`);
}
