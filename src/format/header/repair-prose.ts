import { type Field, valueOffset } from './outline.ts';
import { asText, CLEAR_COMMENT, type Repair, repairValue } from './repair-value.ts';

/** Fields that hold sentences, where `#word` is text. Anywhere else it may switch off a tool or a setting. */
const SENTENCES = new Set(['description', 'when_to_use', 'when-to-use', 'triggerHint', 'compatibility']);
/** Fields that are text even when they look like a YAML list or map. */
const ALWAYS_TEXT = new Set(['name', 'description', 'argument-hint']);

export const holdsSentences = ({ key = '' }: Field): boolean => SENTENCES.has(key);

/** Finds text that YAML would read as something else. Undefined leaves the field to the general repairs. */
export function repairProse(text: string, field: Field, isValid: boolean): Repair[] | undefined {
  const { key = '' } = field;
  if (!SENTENCES.has(key) && !ALWAYS_TEXT.has(key)) return undefined;
  const offset = valueOffset(text, field);
  const typed = text.slice(offset, field.end);
  const isBelow = /[\r\n]/.test(text.slice(field.valueStart, offset));
  const isNested = isBelow && /^(?:-|[\w-]+:)\s/.test(typed);
  if (isNested && isValid && key === 'argument-hint') {
    const message = `YAML reads "${key}" as a ${typed[0] === '-' ? 'list' : 'map'}, not as text.`;
    return [{ code: 'argument-hint-list', message, hint: 'Write one line of text.', offset, edits: [], isGuess: true }];
  }
  if (isNested || /^#(?:\s|$)/.test(typed)) return undefined;
  const isCutAndWrapped = /^[\p{L}\p{N}][^#:]*[ \t]#[^\s#]/u.test(typed) && SENTENCES.has(key);
  if (!isValid && !isCutAndWrapped) return repairValue(text, field, ALWAYS_TEXT.has(key));

  const repair = (code: string, message: string, at = 0): Repair[] => [
    { code, message, hint: 'Quote the value.', offset: offset + at, edits: [asText(text, field)] },
  ];
  if (/^["'|>*!]/.test(typed)) return undefined;
  if (/^[[{]/.test(typed) || (isBelow && /:\s/.test(typed.split(/\s# /, 1)[0]))) {
    if (!ALWAYS_TEXT.has(key)) return undefined;
    const code = key === 'argument-hint' ? 'argument-hint-list' : 'invalid-yaml';
    return repair(code, `YAML reads "${key}" as a ${typed[0] === '[' ? 'list' : 'map'}, not as text.`);
  }
  const anchor = /^&(\S+)/.exec(typed)?.[1];
  if (anchor !== undefined) {
    return text.includes(`*${anchor}`) ? undefined : repair('invalid-yaml', `YAML drops "&${anchor}" from "${key}".`);
  }
  const hash = typed.search(/(?<![^ \t\r\n])#/);
  if (!SENTENCES.has(key) || hash < 0) return undefined;
  const seen = typed.slice(0, hash).trim().replace(/\s+/g, ' ');
  const shown = seen.length > 50 ? `…${seen.slice(-50)}` : seen;
  const message = `YAML takes "#" for a comment, so agents see "${key}" as only "${shown}".`;
  if (/^#+[^\s#]/.test(typed.slice(hash))) return repair('comment-cuts-value', message, hash);
  if (CLEAR_COMMENT.test(typed.slice(0, hash + 1))) return undefined;
  const hint = 'If the rest is text, quote the value. If it is a comment, put two spaces before it.';
  return [{ code: 'ambiguous-comment', message, hint, offset: offset + hash, edits: [], isGuess: true }];
}
