// Every rule of the inspection. docs/authoring.md says what each finding means.
import type { Bundle } from '../catalog/bundle.ts';
import type { Reading } from '../format/read-skill.ts';
import { blanketGrantIn, type Capability, declaredIn, scriptAt } from './capabilities.ts';
import { concernsIn } from './concerns.ts';
import type { Observation } from './finding.ts';
import { hiddenUnicodeIn } from './hidden-unicode.ts';
import { ignoredTriggers, manualOnly } from './host-fields.ts';
import { credentialFiles, fromDiagnostic, withheldFilesIn } from './left-out.ts';
import { longBody, readerObservations } from './main-file.ts';
import { misreadDescription } from './misread-description.ts';
import { missingFiles } from './missing-files.ts';
import type { Neighbourhood } from './neighbourhood.ts';
import { secretIn } from './secrets.ts';
import { unfilledTemplate } from './template.ts';
import { riskyWordingIn } from './wording.ts';

/** What an inspection needs to know of a file before it reads it. */
export interface FileFacts {
  size?: number;
  executable?: boolean;
}

/** One file of a skill, as the rules see it. */
export interface Subject extends FileFacts {
  /** POSIX, in the skill. */
  path: string;
  /** Empty for a file that is binary or too large to be served. */
  text: string;
  bundle: Bundle<FileFacts>;
  /** The skill's main file, where it is on this machine. */
  onDisk?: string;
}

export interface Rule<Input> {
  observe?: (input: Input) => Observation[];
  capabilities?: (input: Input) => Capability[];
}

type Declaration = Subject & { reading: Reading };

interface MainFile extends Declaration {
  isAround: Neighbourhood;
  /** The skill's `agents/openai.yaml` makes it manual-only. */
  hasPolicy: boolean;
}

export const RULES: {
  /** For the skill's own SKILL.md. They concern its author alone. */
  mainFile: Rule<MainFile>[];
  /** For every SKILL.md, since some hosts also load the skills that are nested in a skill. */
  declaration: Rule<Declaration>[];
  /** For every file. */
  file: Rule<Subject>[];
  /** For every file too, but of concern to its author alone. */
  authorsFile: Rule<Subject>[];
} = {
  mainFile: [
    { observe: ({ reading }) => readerObservations(reading) },
    { observe: ({ reading }) => misreadDescription(reading) },
    { observe: ({ reading }) => unfilledTemplate(reading) },
    { observe: ({ reading }) => ignoredTriggers(reading) },
    { observe: ({ reading, hasPolicy }) => manualOnly(reading, hasPolicy) },
    { observe: ({ reading }) => longBody(reading) },
    { observe: ({ reading, bundle, isAround }) => missingFiles(reading, bundle, isAround) },
    { observe: ({ bundle }) => bundle.diagnostics?.map(fromDiagnostic) ?? [] },
    { observe: ({ bundle, onDisk }) => (onDisk ? credentialFiles(bundle, onDisk) : []) },
  ],
  declaration: [
    { capabilities: ({ path, reading }) => declaredIn(path, reading) },
    { observe: ({ reading }) => blanketGrantIn(reading) },
  ],
  file: [
    { capabilities: ({ path, executable, text }) => scriptAt(path, executable, text) },
    { observe: ({ path, text }) => concernsIn(text, hiddenUnicodeIn(text, { controls: isProse(path) })) },
    { observe: ({ text }) => concernsIn(text, riskyWordingIn(text)) },
    { observe: ({ path, text, bundle }) => (isProse(path) ? withheldFilesIn(text, bundle) : []) },
  ],
  authorsFile: [{ observe: ({ text }) => secretIn(text) }],
};

export const isProse = (path: string): boolean => /\.(?:mdx?|markdown)$/i.test(path);
