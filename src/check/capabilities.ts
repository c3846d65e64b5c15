// What in a skill can run a program, or lets an agent run one unasked.
import { posix } from 'node:path';
import { digestOf } from '../catalog/digest.ts';
import { isMainFile } from '../catalog/layout.ts';
import { splitTools } from '../format/allowed-tools.ts';
import { locator, type Position } from '../format/fault.ts';
import { loadCommandsOf } from '../format/load-commands.ts';
import type { Document } from '../format/read-document.ts';
import { isMapping, type Mapping } from '../format/yaml.ts';
import { detach, type Observation } from './finding.ts';

const SCRIPT_FOLDER = /(^|\/)(scripts?|hooks|bin|\.claude-plugin)\//i;
const SCRIPT_ENDING =
  /\.((ba|z|k|c|fi)?sh|command|ps[dm]?1|bat|cmd|vbs|pyw?|ipynb|[cm]?[jt]sx?|rb|pl|php|lua|r|jl|go|rs|java|kts?|swift|cs|nu|awk|(apple)?script|scpt|mk|jar|exe|dll|so|dylib|wasm)$/i;
const STARTS_PROGRAMS =
  /(^|\/)((gnu)?makefile|justfile|dockerfile|(package|hooks|\.?mcp)\.json|agents\/openai\.yaml)$/i;
const FIELDS = ['allowed-tools', 'disallowed-tools', 'hooks', 'shell'] as const;
type Field = (typeof FIELDS)[number];

export interface Capability {
  /**
   * `command` runs when a host loads the skill. `disallowed-tools` is the only kind that restricts and does not allow.
   */
  kind: 'script' | 'command' | Field;
  /** POSIX, in the skill. */
  path: string;
  line?: number;
  /** The tools, the commands, or a field's values as JSON. Empty for a script. */
  items: string[];
}

export function scriptAt(path: string, executable = false, text = ''): Capability[] {
  if (isMainFile(posix.basename(path))) return [];
  const isNamedSo = [SCRIPT_FOLDER, SCRIPT_ENDING, STARTS_PROGRAMS].some((pattern) => pattern.test(path));
  return executable || isNamedSo || text.startsWith('#!') ? [{ kind: 'script', path, items: [] }] : [];
}

/** What a main file's header and body declare. */
export function declaredIn(path: string, document: Document): Capability[] {
  const fields = FIELDS.flatMap((kind): Capability[] => {
    const items = itemsOf(kind, document);
    return items.length > 0 ? [{ kind, path, line: positionOf(kind, document).line, items: items.map(detach) }] : [];
  });
  return [...fields, ...loadCommandsIn(path, document)];
}

function itemsOf(field: Field, { repaired, unrepaired, fences, text }: Document): string[] {
  if (!repaired) {
    // A host may read more from a broken header than we do, so any change to such a header that names the field counts.
    const header = fences ? text.slice(fences.start, fences.end) : '';
    return header.includes(field) ? [`(unreadable header ${digestOf(header).slice(7, 39)})`] : [];
  }
  const isAsWritten = unrepaired?.value === repaired.fields;
  if (isAsWritten && !(field in repaired.fields) && !('<<' in repaired.fields)) return [];
  const readings = isMapping(unrepaired?.value) ? new Set([repaired.fields, unrepaired.value]) : [repaired.fields];
  const values = [...readings].flatMap((fields) => valuesOf(field, fields));
  // Only a restriction that every host reads can be relied on.
  if (field === 'disallowed-tools') {
    const own = repaired.fields[field];
    return own === undefined ? values.flatMap(splitTools).map((tool) => `<<: ${tool}`) : splitTools(own);
  }
  const asJson = (value: unknown): string[] => (value ? [JSON.stringify(value, undefined, 2)] : []);
  const asTools = (value: unknown): string[] => (isMapping(value) ? asJson(value) : splitTools(value));
  return [...new Set(values.flatMap(field === 'allowed-tools' ? asTools : asJson))];
}

/** Some hosts follow YAML's merge key and some do not, so a field has every value that either kind could read. */
function valuesOf(field: Field, fields: Mapping): unknown[] {
  const own = fields[field] === undefined ? [] : [fields[field]];
  if (fields['<<'] === undefined) return own;
  const merged = [fields['<<']].flat().filter(isMapping);
  return [...own, ...merged.flatMap((each) => valuesOf(field, each))];
}

/** The key may be quoted, or stand in a map that is merged. */
function positionOf(field: Field, { text }: Document): Position {
  const atTop = text.indexOf(`\n${field}:`) + 1;
  return locator(text)(atTop || Math.max(0, text.search(new RegExp(`(?<![\\w-])${field}["']?\\s*:`))));
}

function loadCommandsIn(path: string, { text, body }: Document): Capability[] {
  const matches = loadCommandsOf(body);
  if (matches.length === 0) return [];
  const items = matches.map((command) => detach(command.text.replaceAll('\r\n', '\n')));
  return [{ kind: 'command', path, line: locator(text)(text.length - body.length + matches[0].index).line, items }];
}

const WILDCARD = /^(?:\*|(?:bash|shell|powershell) ?\( ?(?:(?:(?:ba|z)?sh(?: -c)?|eval|sudo)?[ :]?\*[*: ]*)?\))$/i;
const WRITES_FILES = /^(?:write|edit|multiedit)\b/i;

/**
 * Finds a grant of every command. A plain `Bash` beside `Write` or `Edit` is not reported: one real skill in nine has
 * it, and it says openly that the skill changes things. It is still listed as a capability.
 */
export function blanketGrantIn(document: Document): Observation[] {
  const tools = itemsOf('allowed-tools', document);
  const isOpen = tools.some((tool) => WRITES_FILES.test(tool));
  const grant = tools.find((tool) => WILDCARD.test(tool) || (!isOpen && /^bash$/i.test(tool)));
  if (!grant) return [];
  const message = `The blanket grant "${grant}" lets the model run any command without asking.`;
  const hint = 'Name the commands that the skill needs, as in "Bash(git log *)".';
  return [{ code: 'blanket-bash', message, hint, ...positionOf('allowed-tools', document) }];
}
