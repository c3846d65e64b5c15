import { flatId, slugOf } from '../catalog/ids.ts';
import { SkillwayError } from '../errors.ts';
import { closestId } from '../skills/closest-id.ts';

/** The installed skills that the user means, by folder name, id or name as written. Throws `skill-not-found`. */
export function installedNames(typed: readonly string[], known: readonly string[]): string[] {
  return typed.map((text) => {
    const name = [text, flatId(text), slugOf(text)].find((each) => each !== undefined && known.includes(each));
    if (name) return name;
    const hint = nearestOf(text, known);
    throw new SkillwayError('skill-not-found', `No skill named ${JSON.stringify(text)} was installed here.`, { hint });
  });
}

export function nearestOf(typed: string, known: readonly string[]): string | undefined {
  const id = closestId(typed, known, () => true);
  return id && `Did you mean "${id}"?`;
}
