import { formatBytes, limits } from '../limits.ts';
import { type Edit, type Fault, locator } from './fault.ts';
import { type Fences, findFences, isBlank, isPlainFence } from './header/fences.ts';
import { outline } from './header/outline.ts';
import { repairHeader } from './header/repair.ts';
import { fitsLimits, isMapping, type Mapping, type Parsed, parseYaml } from './yaml.ts';

export interface Frontmatter {
  faults: Fault[];
  fences?: Fences;
  /** What a YAML parser makes of the header as it stands. */
  unrepaired?: Parsed;
  /** The header as valid YAML, and its fields with every scalar as typed. Absent when it cannot be read. */
  repaired?: { yaml: string; fields: Mapping };
}

/** Signs that valid YAML may not say what its author meant: a hash, an anchor, or odd indentation. */
const SUSPECT = /[ \t]#|:[ \t]+&|[\r\n][\t\u00a0\u3000]/;
const SUSPECT_MARKS = ['#', '&', '\t', '\u00a0', '\u3000'];
// A search for one character is many times quicker than the pattern.
const isSuspect = (yaml: string): boolean => SUSPECT_MARKS.some((mark) => yaml.includes(mark)) && SUSPECT.test(yaml);

export function exceedsBytes(text: string, limit: number): boolean {
  return text.length > limit || (text.length * 3 > limit && new TextEncoder().encode(text).length > limit);
}

/** Finds and parses the frontmatter of a text without a byte-order mark. */
export function readFrontmatter(text: string): Frontmatter {
  const result: Frontmatter = { faults: [] };
  const refuse = (code: string, message: string, hint: string, offset = 0): Frontmatter => {
    result.faults.push({ code, severity: 'error', message, hint, ...locator(text)(offset) });
    return result;
  };
  const unclosed = (offset?: number) =>
    refuse(
      'unclosed-frontmatter',
      'The frontmatter is never closed.',
      'Add a "---" line after its last field.',
      offset,
    );

  const fences = findFences(text);
  if (fences === 'unclosed') return unclosed();
  if (fences === 'missing') {
    const hint = 'Start it with a "---" line, a name, a description and another "---" line.';
    return refuse('missing-frontmatter', 'The file does not start with frontmatter, so it has no description.', hint);
  }
  result.fences = fences;
  result.faults = fenceFaults(text, fences);

  const { start, end } = fences;
  let yaml = text.slice(start, end);
  const tooLarge = () => {
    const limit = `${formatBytes(limits.frontmatterBytes)} or ${limits.frontmatterDepth} levels`;
    const message = `The frontmatter, with its aliases expanded, is over the limit of ${limit}.`;
    return refuse('frontmatter-too-large', message, 'Move the bulk to a supporting file.', start);
  };
  if (exceedsBytes(yaml, limits.frontmatterBytes)) return tooLarge();

  const unrepaired = (result.unrepaired = parseYaml(yaml));
  let { value } = unrepaired;
  if (unrepaired.error?.reason.includes('maxDepth')) return tooLarge();
  if (!isMapping(value) || isSuspect(yaml) || hasStructuredText(value)) {
    const conflict = unrepaired.error ? yaml.search(/^(?:<{7}|>{7})/m) : -1;
    if (conflict >= 0) {
      return refuse('merge-conflict', 'The frontmatter holds a merge conflict.', 'Resolve it.', start + conflict);
    }
    const heading = unrepaired.error && bodyHeading(text, fences);
    if (heading) return unclosed(heading);
    const repair = repairHeader(text.slice(0, end), start, isMapping(value));
    const mended = repair.yaml === yaml ? value : parseYaml(repair.yaml).value;
    if (isMapping(mended)) {
      [yaml, value] = [repair.yaml, mended];
      result.faults.push(...repair.faults);
    }
  }
  if (unrepaired.error && !result.faults.some(({ code }) => code !== 'misplaced-fence')) {
    const { reason, line, column } = unrepaired.error;
    const position = { line: locator(text)(start).line + line, column: column + 1 };
    const message = `The frontmatter is not valid YAML: ${reason}.`;
    result.faults.push({ code: 'unreadable-header', severity: 'error', message, hint: 'Mend this line.', ...position });
    return result;
  }
  value ??= {};
  if (!isMapping(value)) {
    return refuse('unreadable-header', 'The frontmatter is not a set of fields.', 'Write "key: value" lines.', start);
  }
  if (yaml.includes('*') && !fitsLimits(value)) return tooLarge();
  if (result.faults.every(({ severity }) => severity === 'warning')) result.repaired = { yaml, fields: value };
  return result;
}

/** Fields, a heading and then prose: that is a body, and the supposed closing fence is a rule within it. */
function bodyHeading(text: string, { start, end }: Fences): number | undefined {
  const heading = text.slice(0, end).search(/(?<=\n\r?\n)#+ /);
  const stray = outline(text, start, end).find((field) => field.stray)?.stray ?? 0;
  return heading > start && stray > heading ? heading : undefined;
}

function hasStructuredText({ name, description, 'argument-hint': hint }: Mapping): boolean {
  return [name, description, hint].some((value) => typeof value === 'object');
}

function fenceFaults(text: string, { open, start, end, body }: Fences): Fault[] {
  const faults: Fault[] = [];
  const add = (offset: number, message: string, hint: string, edits?: Edit[]) =>
    faults.push({ code: 'misplaced-fence', severity: 'warning', message, hint, ...locator(text)(offset), edits });
  if (open > 0) {
    // Moving a banner would change the body, so only white space is mended.
    const edits = isBlank(text.slice(0, open)) ? [{ start: 0, end: open, text: '' }] : undefined;
    add(0, 'The frontmatter is not at the very start of the file.', 'Make "---" the first line.', edits);
  }
  for (const [from, to] of [
    [open, start],
    [end, body],
  ]) {
    if (isPlainFence(text, from)) continue;
    const fence = text.slice(from, to).replace(/[\r\n]+/, '');
    add(from, 'This fence is not three plain dashes.', 'Write "---".', [
      { start: from, end: from + fence.length, text: '---' },
    ]);
  }
  return faults;
}
