import type { BundleFile } from '../catalog/bundle.ts';
import { digestOf } from '../catalog/digest.ts';
import { folderNameOf } from '../catalog/layout.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { compare, type Widening } from '../check/compare.ts';
import { type Inspection, inspect } from '../check/inspect.ts';
import { SkillwayError } from '../errors.ts';
import { decode } from '../format/decode.ts';
import { readJson } from '../format/json.ts';
import { applySkillPatch } from '../format/patch/apply-patch.ts';
import type { SkillPatch, SkillPatchIssue, SkillPatchIssueCode } from '../format/patch/types.ts';
import { validateSkillPatch } from '../format/patch/validate-patch.ts';
import { readSkill } from '../format/read-skill.ts';
import { mapScalars } from '../format/yaml.ts';
import { formatBytes, limits } from '../limits.ts';
import { folderSource } from '../sources/folder/index.ts';
import { encodeLike, replaceFile } from './replace-file.ts';
import { unifiedDiff } from './unified-diff.ts';

export interface PatchOptions {
  /** The digest of the file that the patch was written for, with or without `sha256:`. */
  base?: string;
  /** Lets the edit grant more tools, or add hooks and other commands that hosts run. Default: false. */
  allowWidening?: boolean;
  /** Runs every guard and writes nothing. */
  dryRun?: boolean;
}

export interface PatchIssue extends Omit<SkillPatchIssue, 'code'> {
  code: SkillPatchIssueCode | 'PATCH_NOT_JSON' | 'BASE_CHANGED' | 'PRIVILEGES_WIDENED';
}

export interface PatchResult {
  ok: boolean;
  /** The main file. */
  path: string;
  /** The file's digest when the call ends, for the `base` of the next patch. */
  digest: string;
  /** What the patch changes or would change. Empty when it does not apply. */
  diff: string;
  /** Why it was refused. The file is then untouched. */
  issues: PatchIssue[];
}

/**
 * Applies a proposed edit to the one skill at `skill`, a folder or a main file. `patch` may be JSON text or bytes.
 *
 * @example
 * const operations = [{ type: 'replace', before: 'twice a day', after: 'every hour' }];
 * const { ok, diff, issues } = await patchSkill('./skills/tides', { version: 1, operations });
 */
export async function patchSkill(skill: string, patch: unknown, options: PatchOptions = {}): Promise<PatchResult> {
  const source = folderSource(skill);
  const { entries } = await source.scan();
  if (entries.length !== 1) {
    const hint = "Name one skill's folder or its SKILL.md.";
    throw new SkillwayError('skill-not-found', `${skill} holds ${entries.length} skills.`, { hint });
  }
  const [entry] = entries;
  const { bytes } = await source.read(entry, MAIN_FILE, { maxBytes: limits.mainFileBytes });
  const [path, folder, digest] = [entry.file!, folderNameOf(entry), digestOf(bytes)];
  const refuse = (issues: PatchIssue[], diff = ''): PatchResult => ({ ok: false, path, digest, diff, issues });

  const checked = readPatch(patch);
  if (Array.isArray(checked)) return refuse(checked);
  if (options.base !== undefined && options.base.toLowerCase().replace(/^(?!sha256:)/, 'sha256:') !== digest) {
    return refuse([
      { code: 'BASE_CHANGED', message: `The file is at ${digest}, not at the patch's base. Read it again.` },
    ]);
  }
  const before = readSkill(bytes, { folder });
  if (bytes.length > 0 && !before.text) return refuse([{ code: 'SKILL_INVALID', message: before.faults[0].message }]);
  const applied = applySkillPatch(before.text, withLineBreaksOf(before.text, checked), { validate: false });
  if (!applied.ok) return refuse(applied.errors);

  const patched = encodeLike(bytes, applied.content);
  const diff = unifiedDiff(path, before.text, applied.content);
  if (patched.length > limits.mainFileBytes) {
    const message = `The edit makes the file larger than the limit of ${formatBytes(limits.mainFileBytes)}.`;
    return refuse([{ code: 'SKILL_INVALID', message }], diff);
  }
  const [was, is] = [await inspectMainFile(bytes, folder), await inspectMainFile(patched, folder)];
  const errors = newErrors(was, is, Boolean(readSkill(patched).repaired));
  const issues = options.allowWidening ? errors : [...errors, ...newPrivileges(was, is)];
  if (issues.length > 0) return refuse(issues, diff);
  if (options.dryRun || !diff) return { ok: true, path, digest, diff, issues };
  replaceFile(path, bytes, patched);
  return { ok: true, path, digest: digestOf(patched), diff, issues };
}

/** Throws `file-too-large`. */
export function checkPatchSize(bytes: number): void {
  if (bytes <= limits.patchBytes) return;
  throw new SkillwayError('file-too-large', `The patch is over the limit of ${formatBytes(limits.patchBytes)}.`);
}

function readPatch(given: unknown): SkillPatch | PatchIssue[] {
  if (given instanceof Uint8Array || typeof given === 'string') checkPatchSize(given.length);
  const text = given instanceof Uint8Array ? decode(given) : given;
  if (text === undefined && given) return [{ code: 'PATCH_NOT_JSON', message: 'The patch is not UTF-8 text.' }];
  const { value, fault } = typeof text === 'string' ? readJson(text) : { value: text };
  if (fault) {
    const isFenced = /^```/m.test(text as string);
    const cause = isFenced ? 'it is wrapped in a Markdown code fence. Give the JSON alone.' : fault.reason;
    return [{ code: 'PATCH_NOT_JSON', message: `The patch is not JSON: ${cause}` }];
  }
  const { patch, errors } = validateSkillPatch(value);
  return patch ?? errors;
}

/** A model writes `\n` whatever line endings the file has, so convert the patch to the file's. */
function withLineBreaksOf(text: string, patch: SkillPatch): SkillPatch {
  if (!text.includes('\r\n') || /(?<!\r)\n/.test(text)) return patch;
  const isExact = JSON.stringify(patch).replaceAll('\\\\', '').includes('\\r');
  const convert = (value: unknown) => (typeof value === 'string' ? value.replaceAll('\n', '\r\n') : value);
  return isExact ? patch : (mapScalars(patch, convert) as SkillPatch);
}

function inspectMainFile(bytes: Uint8Array, folder?: string): Promise<Inspection<BundleFile>> {
  const files = new Map([[MAIN_FILE, { digest: digestOf(bytes), executable: false }]]);
  return inspect({ files, read: async () => bytes }, { folder });
}

/** Each phrase completes the sentence "The edit …". */
const WIDENS: Record<Widening['kind'], (gain: string) => string> = {
  'allowed-tools': (tool) => `adds ${tool} to allowed-tools`,
  'disallowed-tools': (tool) => `takes ${tool} out of disallowed-tools`,
  hooks: () => 'adds to or changes "hooks"',
  shell: () => 'adds or changes "shell"',
  command: (command) => `adds a command that runs when the skill loads: ${command.slice(0, 80)}`,
  script: () => 'changes a script',
};

/** The changes for which `update` would ask for consent. */
function newPrivileges(before: Inspection<BundleFile>, after: Inspection<BundleFile>): PatchIssue[] {
  const { widenings, concerns } = compare(before, after);
  return [
    ...widenings.flatMap(({ kind, gained }) => gained.map((gain) => `The edit ${WIDENS[kind](gain)}.`)),
    ...concerns.map(({ line, code, message }) => `Line ${line}, ${code}: ${message}`),
  ].map((message) => ({ code: 'PRIVILEGES_WIDENED', message }));
}

/** The errors that the edit adds. A header that stays unreadable counts too, since its privileges are unknown. */
function newErrors(before: Inspection, after: Inspection, isReadable: boolean): PatchIssue[] {
  const [old, errors] = [before, after].map(({ findings }) => findings.filter(({ severity }) => severity === 'error'));
  const excused = isReadable ? old.map(({ code }) => code) : [];
  const isExcused = (code: string) => excused.includes(code) && excused.splice(excused.indexOf(code), 1);
  return errors
    .filter(({ code }) => !isExcused(code))
    .map(({ code, message, line, hint }) => ({
      code: 'SKILL_INVALID',
      message: `Line ${line}, ${code}: ${message} ${hint}`,
    }));
}
