import { realpathSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { type Bundle, openBundle } from '../../catalog/bundle.ts';
import { folderNameOf, isMainFile, sortedByPath } from '../../catalog/layout.ts';
import { type Entry, MAIN_FILE, type Source } from '../../catalog/source.ts';
import { detach } from '../../check/finding.ts';
import { type Diagnostic, SkillwayError } from '../../errors.ts';
import { forbidsModels } from '../../format/policy-file.ts';
import { type Reading, readSkill } from '../../format/read-skill.ts';
import { MAX_SKILL_NAME_LENGTH } from '../../format/specification.ts';
import { isMapping, parseYaml } from '../../format/yaml.ts';
import { hosts } from '../../hosts/index.ts';

/** What a host can see of one skill. Unlike a catalog, this keeps the skills that do not load. */
export interface FoundSkill {
  path: string;
  /** The same for every link to one file. */
  identity: string;
  /** The main file's POSIX path in its folder of skills. */
  location: string;
  isInsideSkill: boolean;
  folder: string;
  name: string;
  /** As a YAML parser reads it, or else the first line of the body. */
  description: string;
  whenToUse: string;
  manualOnly: boolean;
  hasPaths: boolean;
  /** The skill's policy files that forbid a model to choose it. */
  forbiddingFiles: string[];
  /** The codes of its diagnostics. */
  codes: string[];
  /** Whether its header is invalid YAML that quoting alone would fix. */
  isQuotable: boolean;
  /** Why it cannot be loaded at all. */
  failure?: string;
}

export interface Found {
  skills: FoundSkill[];
  diagnostics: Diagnostic[];
}

const policyFiles = hosts.flatMap((host) => host.policyFile?.value ?? []);

/** Reads every skill of a source, those inside other skills included. */
export async function findSkills(source: Source): Promise<Found> {
  const { entries, diagnostics } = await source.scan();
  const skills: FoundSkill[] = [];
  for (const entry of entries) {
    const bundle = await bundleOf(source, entry);
    const inner = [...bundle.files.keys()].filter((path) => path.endsWith(`/${MAIN_FILE}`));
    for (const main of [MAIN_FILE, ...inner]) {
      try {
        skills.push(await readFound(source, entry, main, bundle));
      } catch (error) {
        if (!SkillwayError.is(error)) throw error;
        const { code, message } = error;
        diagnostics.push({ code, severity: 'error', message, path: entry.file ?? entry.location });
      }
    }
  }
  return { skills: sortedByPath(skills, ({ location }) => location), diagnostics };
}

async function bundleOf(source: Source, entry: Entry): Promise<Bundle<unknown>> {
  // A skill that is too large to list is still a skill to a host.
  const { files } = await openBundle(source, entry).catch(() => ({ files: new Map() }));
  return { files, read: async (path) => (await source.read(entry, path)).bytes };
}

async function readFound(
  source: Source,
  entry: Entry,
  main: string,
  { files, read }: Bundle<unknown>,
): Promise<FoundSkill> {
  const isInsideSkill = main !== MAIN_FILE;
  const location = isInsideSkill ? posix.join(posix.dirname(entry.location), main) : entry.location;
  const file = entry.file && isInsideSkill ? join(dirname(entry.file), main) : entry.file;
  const folder = folderNameOf({ file, location }) ?? '';

  const forbiddingFiles: string[] = [];
  for (const policyFile of policyFiles) {
    const path = main.slice(0, -MAIN_FILE.length) + policyFile;
    if (files.has(path) && forbidsModels(await read(path))) forbiddingFiles.push(policyFile);
  }

  const bytes = await read(main);
  const strict = readSkill(bytes, { folder });
  const isText = !strict.faults.some(({ code }) => code === 'not-utf8');
  // Some hosts read such a file all the same, with its odd bytes replaced.
  const reading = isText ? strict : readSkill(new TextDecoder().decode(bytes), { folder });
  const traits = traitsOf(reading, folder);
  const codes = new Set([...strict.faults, ...reading.faults].map(({ code }) => code));
  if (isMainFile(basename(location)) && basename(location) !== MAIN_FILE) codes.add('main-file-case');
  if (traits.name.length > MAX_SKILL_NAME_LENGTH) codes.add('name-too-long');
  if (!/^[a-z0-9][\w .:-]*$/i.test(traits.name)) codes.add('name-characters');
  const isQuotable = mendsByQuoting(reading);
  if (reading.unrepaired?.error && !isQuotable) codes.add(reading.repaired ? 'invalid-yaml' : 'unreadable-header');

  const path = file ?? `${source.label}/${location}`;
  const identity = file ? realpathSync.native(file) : path;
  return { path, identity, location, isInsideSkill, folder, forbiddingFiles, codes: [...codes], isQuotable, ...traits };
}

type Traits = Pick<FoundSkill, 'name' | 'description' | 'whenToUse' | 'manualOnly' | 'hasPaths' | 'failure'>;

function traitsOf({ header, unrepaired, repaired, body, faults }: Reading, folder: string): Traits {
  const fields = (isMapping(unrepaired?.value) ? unrepaired.value : repaired?.fields) ?? {};
  const text = (key: string): string => (typeof fields[key] === 'string' ? detach(fields[key].trim()) : '');
  return {
    name: text('name') || folder,
    description: text('description') || detach(header?.description ?? /[^\s#].{0,99}/.exec(body)?.[0] ?? ''),
    whenToUse: text('when_to_use'),
    manualOnly: header?.manualOnly ?? text('disable-model-invocation') === 'true',
    hasPaths: Array.isArray(fields.paths) ? fields.paths.length > 0 : text('paths') !== '',
    failure: faults.find(({ severity }) => severity === 'error')?.code,
  };
}

/** Hosts that mend YAML do it line by line, by quoting a value that stands beside its key. */
function mendsByQuoting({ unrepaired, repaired, fences, text }: Reading): boolean {
  if (!unrepaired?.error || !repaired || !fences) return false;
  const header = text.slice(fences.start, fences.end);
  const quoted = header.replace(/^( *[\w-]+: +)(?:[[{@`].*|[^\s"'|>].*?:[ \t].*)$/gm, '$1""');
  return parseYaml(quoted).error === undefined;
}
