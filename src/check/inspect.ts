import nodePath from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type { Bundle } from '../catalog/bundle.ts';
import { isMainFile } from '../catalog/layout.ts';
import { isManualBy, POLICY_FILE } from '../catalog/policy-file.ts';
import { checkFileSize } from '../catalog/refusals.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { readSkill } from '../format/read-skill.ts';
import { limits } from '../limits.ts';
import { Pace } from '../pace.ts';
import type { Capability } from './capabilities.ts';
import { isConcern } from './codes.ts';
import { detach, type Finding, type Observation } from './finding.ts';
import { createJudge, type Judge } from './judge.ts';
import { type Neighbourhood, neighbourhoodOf } from './neighbourhood.ts';
import { type FileFacts, isProse, type Rule, RULES, type Subject } from './rules.ts';

const BINARY_ENDING = /\.(?:png|jpe?g|gif|webp|ico|pdf|zip|gz|docx|xlsx|pptx|ttf|otf|woff2?|mp[34]|wav|bin)$/i;
/** Git looks this far for a zero byte, to tell whether a file is binary. */
const SNIFFED_BYTES = 8000;

export interface InspectOptions {
  /** The main file's path, from which findings name every file. Default: `SKILL.md`. */
  mainFile?: string;
  /** Whether that is a path on this machine, around which the rules may look. */
  isOnDisk?: boolean;
  /** Tells which files exist outside the skill's folder. Default: it looks on the disk, or else nothing is known. */
  isAround?: Neighbourhood;
  /** The name that its place gives the skill. */
  folder?: string;
  /** Default: every rule is on, and every host matters. */
  judge?: Judge;
  /** Skips the rules whose findings only the skill's author can act on. */
  isForInstaller?: boolean;
}

export interface Inspection<File extends FileFacts = FileFacts> {
  bundle: Bundle<File>;
  /** Absent when the skill cannot be loaded. */
  name?: string;
  /** File by file. */
  findings: Finding[];
  /** The findings that deserve a look before the skill is trusted, by a key that edits to other lines do not change. */
  concerns: Map<string, Finding>;
  capabilities: Capability[];
}

/** Says what is wrong with a skill and what it can do. It holds one file at a time, and fails if one cannot be read. */
export async function inspect<File extends FileFacts>(
  bundle: Bundle<File>,
  {
    mainFile = MAIN_FILE,
    isOnDisk,
    isAround = isOnDisk ? neighbourhoodOf(mainFile) : () => undefined,
    folder,
    judge = createJudge({}),
    isForInstaller,
  }: InspectOptions = {},
): Promise<Inspection<File>> {
  const inspection: Inspection<File> = { bundle, findings: [], concerns: new Map(), capabilities: [] };
  const onDisk = isOnDisk ? mainFile : undefined;
  const policy = bundle.files.get(POLICY_FILE);
  const hasPolicy = await isManualBy(policy && { size: policy.size ?? 0 }, () => bundle.read(POLICY_FILE));
  const pace = new Pace();
  for (const [path, { size = 0, executable }] of bundle.files) {
    const isMain = path === MAIN_FILE;
    if (isMain) checkFileSize(path, size, { maxBytes: limits.mainFileBytes });
    const isRead = size <= limits.fileBytes && !BINARY_ENDING.test(path);
    const bytes = isRead ? await bundle.read(path) : new Uint8Array();
    const own = isMain ? readSkill(bytes, { folder }) : undefined;
    const subject: Subject = { path, executable, text: own?.text || textOf(path, bytes), bundle, onDisk };

    const observed: Observation[] = [];
    const apply = <Input>(rules: Rule<Input>[], input: Input): void => {
      for (const { observe, capabilities } of rules) {
        for (const observation of observe?.(input) ?? []) observed.push(observation);
        if (capabilities) inspection.capabilities.push(...capabilities(input));
      }
    };
    if (own && !isForInstaller) apply(RULES.mainFile, { ...subject, reading: own, isAround, hasPolicy });
    // Some hosts read a file that is not UTF-8 all the same, with its odd bytes replaced.
    if (isMainFile(nodePath.posix.basename(path)))
      apply(RULES.declaration, { ...subject, reading: own?.text ? own : readSkill(subject.text) });
    apply(RULES.file, subject);
    if (!isForInstaller) apply(RULES.authorsFile, subject);
    if (own?.header) inspection.name = detach(own.header.name);

    if (observed.length > 0) {
      const shown = isMain ? mainFile : (isOnDisk ? nodePath : nodePath.posix).join(mainFile, '..', path);
      const evidence = new Map(observed.map(({ code, line, evidence }) => [`${code} ${line}`, evidence]));
      for (const finding of judge(observed, shown, subject.text)) {
        const { code, line } = finding;
        inspection.findings.push(finding);
        if (isConcern(code)) inspection.concerns.set(`${code} ${evidence.get(`${code} ${line}`)} ${path}`, finding);
      }
    }
    if (pace.due) await pace.rest();
  }
  return inspection;
}

/**
 * Decodes leniently. One bad byte must not hide the rest of a file, and a model is given a Markdown file whatever it
 * holds.
 */
function textOf(path: string, bytes: Uint8Array): string {
  const encoding = getBOMEncoding(bytes);
  const isBinary = !encoding && !isProse(path) && bytes.subarray(0, SNIFFED_BYTES).includes(0);
  // A program can carry a binary payload after its text.
  if (isBinary) return bytes[0] === 0x23 && bytes[1] === 0x21 ? '#!' : '';
  return new TextDecoder(encoding ?? 'utf-8').decode(bytes);
}
