// What the lenient reader says about the name and the description of a header that it could read.
import type { Edit, Fault } from './fault.ts';
import { outline } from './header/outline.ts';
import { type Document, fieldPosition } from './read-document.ts';
import { brokenNameRules, excess, MAX_DESCRIPTION_LENGTH, normalizeNFKC } from './specification.ts';
import { type Mapping, scalarOf } from './yaml.ts';

export const NAME_HINT = 'Use lowercase letters, digits and single hyphens.';

export function nameFaults(document: Document, name: string, folder?: string): Fault[] {
  const fault = (code: string, message: string, hint: string, more?: Partial<Fault>): Fault[] => [
    { code, severity: 'warning', message, hint, ...fieldPosition(document, 'name'), ...more },
  ];
  if (!name) {
    if (!folder) return fault('missing-name', 'The skill has no name.', 'Add a "name" field.', { severity: 'error' });
    const message = `The skill has no name, so it goes by "${folder}".`;
    return fault('missing-name', message, `Add "name: ${folder}".`, { edits: nameEdits(document, folder) });
  }
  if (folder && name !== folder && normalizeNFKC(name) !== normalizeNFKC(folder)) {
    return fault('name-mismatch', `The name "${name}" differs from the folder's, "${folder}".`, 'Rename one of them.');
  }
  const [broken] = brokenNameRules(name);
  return broken ? fault('invalid-name', `The name "${name}" ${broken}.`, NAME_HINT) : [];
}

/** Edits that add the name which the skill already has from its folder, unless the specification forbids that name. */
function nameEdits({ text, fences }: Document, name: string): Edit[] | undefined {
  const { start, end } = fences!;
  const fields = outline(text, start, end);
  const hasPlace = fields[0]?.key && fields[0].indent === 0 && !fields.some(({ key }) => key === 'name');
  if (!hasPlace || brokenNameRules(name).length > 0) return undefined;
  return [{ start, end: start, text: `name: ${scalarOf(name)}${/\r\n?|\n/.exec(text)![0]}` }];
}

export function descriptionFaults(document: Document, description: string): Fault[] {
  const fault = (severity: Fault['severity'], code: string, message: string, hint: string): Fault[] => [
    { code, severity, message, hint, ...fieldPosition(document, 'description') },
  ];
  if (!description) {
    const hint = 'Say in "description" what it does and when to use it.';
    return fault('error', 'missing-description', whyNoDescription(document.repaired!.fields), hint);
  }
  const tooLong = excess(description, MAX_DESCRIPTION_LENGTH);
  return tooLong
    ? fault('warning', 'description-too-long', `The description ${tooLong}.`, 'Move detail to the body.')
    : [];
}

function whyNoDescription(fields: Mapping): string {
  if (typeof fields.description === 'object' && fields.description)
    return 'The description is a list or a map, not text.';
  const misspelt = Object.keys(fields).find((key) => key !== 'description' && /^d[ei]s[cr]/i.test(key));
  return `The skill has no description${misspelt ? `: "${misspelt}" is not spelled "description"` : ''}.`;
}
