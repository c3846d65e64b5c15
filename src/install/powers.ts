// What in a skill can run a program, or lets an agent run one unasked.
import { posix } from 'node:path';
import { isMainFile } from '../catalog/layout.ts';
import type { NewFile } from '../client/replace-folder.ts';
import { decode } from '../format/decode.ts';
import { readSkill } from '../format/read-skill.ts';
import { bytesAsText, isBinary } from './line-endings.ts';
import type { Bundle } from '../catalog/bundle.ts';
import { isSameFile } from './lock.ts';

const SCRIPT_FOLDER = /(^|\/)(scripts?|hooks|bin|\.claude-plugin)\//i;
const SCRIPT_ENDING =
  /\.((ba|z|k|c|fi)?sh|command|ps[dm]?1|bat|cmd|vbs|pyw?|ipynb|[cm]?[jt]sx?|rb|pl|php|lua|r|jl|go|rs|java|kts?|swift|cs|nu|awk|(apple)?script|scpt|mk|jar|exe|dll|so|dylib|wasm)$/i;
const RUNS_COMMANDS = /(^|\/)((gnu)?makefile|justfile|dockerfile|(package|hooks|\.?mcp)\.json|agents\/openai\.yaml)$/i;
/** Hosts run these when they load the skill. */
const INLINE_COMMAND = /(?<![\w`])!`[^`\n]+`|^[ \t]*```![^`]*(?:`{1,2}[^`]+)*/gm;

export interface Power {
  kind: 'script' | 'command' | 'allowed-tools' | 'hooks' | 'shell';
  path: string;
  change: 'new' | 'changed';
  /** Lines that start with `+`, `-` or a space. Absent for a binary file, and where only its mode changed. */
  diff?: string;
}

/** The powers that `after` has, and that `before` lacks or has in another form. */
export async function newPowers(before: Bundle, after: Bundle): Promise<Power[]> {
  const powers: Power[] = [];
  for (const [path, file] of after.files) {
    const earlier = before.files.get(path);
    if (isSameFile(earlier, file)) continue;
    const bytes = await after.read(path);
    // What can no longer be had counts as empty, so all of the new text is shown.
    const readEarlier = async () => (earlier && (await before.read(path).catch(() => undefined))) ?? new Uint8Array();
    if (declaresSkill(path)) powers.push(...(await mainFilePowers(path, bytes, readEarlier)));
    else if (file.executable || isScript(path, bytes)) {
      const diff = isBinary(bytes) ? undefined : await diffOf(textOf(await readEarlier()), textOf(bytes));
      powers.push({ kind: 'script', path, change: earlier ? 'changed' : 'new', diff });
    }
  }
  return powers;
}

/** The kinds of power that one file has. */
export function powersOf({ path, bytes, executable }: NewFile): Power['kind'][] {
  if (declaresSkill(path)) return [...declaredIn(bytes).keys()];
  return executable || isScript(path, bytes) ? ['script'] : [];
}

/** Some hosts also load the skills that are nested in a skill. */
function declaresSkill(path: string): boolean {
  return isMainFile(posix.basename(path));
}

function isScript(path: string, bytes: Uint8Array): boolean {
  const hasShebang = bytesAsText(bytes.subarray(0, 2)) === '#!';
  return hasShebang || [SCRIPT_FOLDER, SCRIPT_ENDING, RUNS_COMMANDS].some((pattern) => pattern.test(path));
}

async function mainFilePowers(
  path: string,
  bytes: Uint8Array,
  readEarlier: () => Promise<Uint8Array>,
): Promise<Power[]> {
  const declared = declaredIn(bytes);
  const earlier = declared.size > 0 ? declaredIn(await readEarlier()) : declared;
  const powers: Power[] = [];
  for (const [kind, text] of declared) {
    const was = earlier.get(kind);
    if (was !== text) powers.push({ kind, path, change: was ? 'changed' : 'new', diff: await diffOf(was ?? '', text) });
  }
  return powers;
}

/** Each power of a main file, as text in which a change shows. */
function declaredIn(bytes: Uint8Array): Map<Power['kind'], string> {
  const { header, body } = readSkill(bytes);
  const asText = (value: unknown): string => (value ? JSON.stringify(value, undefined, 2) : '');
  const commands = body.includes('!') ? body.replaceAll('\r\n', '\n').match(INLINE_COMMAND) : undefined;
  const texts: [Power['kind'], string | undefined][] = [
    ['allowed-tools', header?.allowedTools.join('\n') || asText(header?.fields['allowed-tools'])],
    ['hooks', asText(header?.fields.hooks)],
    ['shell', asText(header?.fields.shell)],
    ['command', commands?.join('\n')],
  ];
  return new Map(texts.flatMap(([kind, text]) => (text ? [[kind, `${text}\n`]] : [])));
}

function textOf(bytes: Uint8Array): string {
  return decode(bytes) ?? bytesAsText(bytes);
}

async function diffOf(before: string, after: string): Promise<string | undefined> {
  const { structuredPatch } = await import('diff');
  const options = { context: 2, maxEditLength: 2000, stripTrailingCr: true };
  const hunks = structuredPatch('', '', before, after, '', '', options)?.hunks;
  const lines = hunks?.flatMap((hunk, at) => (at > 0 ? [' …', ...hunk.lines] : hunk.lines));
  return (
    (lines ?? after.split(/\r?\n/).map((line) => `+${line}`)).filter((line) => line[0] !== '\\').join('\n') || undefined
  );
}
