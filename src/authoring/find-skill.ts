import { existsSync } from 'node:fs';
import { folderFinder } from '../skills/identify.ts';
import { folderSource } from '../sources/folder/index.ts';

/** The main file of the skill with this id, if the first source can find it without building an index. */
export async function usualMainFile(id: string, [first]: readonly string[]): Promise<string | undefined> {
  if (!first || !existsSync(first)) return undefined;
  const source = folderSource(first);
  const { entries } = await source.scan();
  const skill = await folderFinder(source, entries)(id);
  return skill && entries.find(({ location }) => location === skill.location)!.file;
}
