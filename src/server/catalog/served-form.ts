import { isUtf8 } from 'node:buffer';
import { skillEntry } from '@modelcontextprotocol/server/ext/skills';
import { unprefixed } from '../../catalog/ids.ts';
import { MAIN_FILE } from '../../catalog/source.ts';
import { SkillwayError } from '../../errors.ts';
import { oneLineJson, yamlKey } from '../../format/plain-yaml.ts';
import { readSkill, type Header } from '../../format/read-skill.ts';
import { excess, MAX_COMPATIBILITY_LENGTH, MAX_DESCRIPTION_LENGTH } from '../../format/specification.ts';
import { isMapping } from '../../format/yaml.ts';

/** A main file as it goes on the wire. */
export interface ServedForm {
  bytes: Uint8Array;
  /** What a strict client reads from those bytes. */
  frontmatter: Record<string, unknown>;
}

const CLOSING_FENCE = Buffer.from('\n---\n');

/** Levels of lists and maps that the official client's reader takes, with some to spare. */
const STRICT_DEPTH = 30;

/**
 * Returns the file itself if a strict client accepts it. Otherwise it returns the same body under an equivalent plain
 * header. The original value of each field that had to change is kept in `metadata`, as `original-<field>`.
 */
export async function servedForm(id: string, bytes: Uint8Array): Promise<ServedForm> {
  const name = unprefixed(id);
  const opening = isUtf8(bytes) ? headerOf(bytes) : undefined;
  const accepted = opening && (await skillEntry(name, { [MAIN_FILE]: opening }).catch(() => undefined));
  if (accepted) return { bytes, frontmatter: accepted.frontmatter };

  // Parse only the opening, so that a long body is copied as bytes. If the header goes on past it, parse the whole
  // file.
  for (const read of opening ? [opening, bytes] : [bytes]) {
    const { header, body } = readSkill(read, { folder: name });
    if (!header) continue;
    const frontmatter = plainFields(name, header);
    const lines = Object.entries(frontmatter).map(([key, value]) => `${yamlKey(key)}: ${oneLineJson(value)}\n`);
    const start = Buffer.from(`---\n${lines.join('')}---\n${body}`);
    return { bytes: Buffer.concat([start, bytes.subarray(read.length)]), frontmatter };
  }
  throw new SkillwayError('skill-not-found', `The skill "${id}" can no longer be read.`);
}

/** Up to the first line that is surely a closing fence, which spares the SDK decoding and hashing the body. */
function headerOf(bytes: Uint8Array): Uint8Array {
  const fence = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).indexOf(CLOSING_FENCE);
  return fence < 0 ? bytes : bytes.subarray(0, fence + CLOSING_FENCE.length);
}

function plainFields(name: string, header: Header): Record<string, unknown> {
  const metadata = new Map<string, string>();
  const keep = (field: string, value: unknown) => {
    let key = `original-${field}`;
    while (metadata.has(key) || Object.hasOwn(header.metadata, key)) key = `original-${key}`;
    metadata.set(key, asText(value));
  };
  const shortened = (field: string, text: string, limit: number) => {
    if (!excess(text, limit)) return text;
    keep(field, text);
    return `${Array.from(text)
      .slice(0, limit - 1)
      .join('')}…`;
  };

  for (const [key, value] of Object.entries(header.metadata)) {
    if (key === '__proto__') keep(key, value);
    else metadata.set(key, asText(value));
  }
  if (header.name !== name) keep('name', header.name);
  const fields = new Map<string, unknown>([
    ['name', name],
    ['description', shortened('description', header.description, MAX_DESCRIPTION_LENGTH)],
  ]);
  for (const [key, value] of Object.entries(header.frontmatter)) {
    if (fields.has(key)) continue;
    if (key === 'metadata') {
      if (value !== null && !isMapping(value)) keep(key, value);
    } else if (key === 'compatibility') {
      const text = asText(header.fields[key] ?? '');
      if (text) fields.set(key, shortened(key, text, MAX_COMPATIBILITY_LENGTH));
    } else if (isPlain({ [key]: value })) fields.set(key, value);
    else keep(key, value);
  }
  if (metadata.size > 0) fields.set('metadata', Object.fromEntries(metadata));
  return Object.fromEntries(fields);
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function isPlain(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return true;
  if (depth > STRICT_DEPTH || Object.hasOwn(value, '__proto__')) return false;
  return Object.values(value).every((item) => isPlain(item, depth + 1));
}
