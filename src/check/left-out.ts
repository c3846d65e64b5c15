// The rules about files that are in a skill's folder, but are not served or installed with it.
import { resolve } from 'node:path';
import type { Bundle } from '../catalog/bundle.ts';
import { namedIn, WITHHELD_BECAUSE } from '../catalog/withheld.ts';
import type { Diagnostic } from '../errors.ts';
import { locator } from '../format/fault.ts';
import type { Observation } from './finding.ts';

/** A source's message ends with its hint, if it has one. */
export function fromDiagnostic({ message, ...diagnostic }: Diagnostic): Observation {
  const [, cause = message, hint = 'Mend or remove it.'] = /^(.+\.) ([A-Z][^.]+\.)$/.exec(message) ?? [];
  return { ...diagnostic, message: cause, hint };
}

/** We withhold files such as `.env`, but git and other installers copy them unless they are ignored. */
export function credentialFiles({ withheld = [], diagnostics = [] }: Bundle<unknown>, mainFile: string): Observation[] {
  return withheld
    .filter(({ isExposed }) => isExposed)
    .map(({ path }) => resolve(mainFile, '..', path))
    .filter((path) => !diagnostics.some((diagnostic) => diagnostic.path === path))
    .map((path) => ({
      code: 'secret',
      path,
      message: 'This holds credentials. It is never served, but it goes wherever the folder is copied.',
      hint: 'Move it out of the skill, or name it in a .gitignore.',
    }));
}

export function withheldFilesIn(text: string, { withheld }: Bundle<unknown>): Observation[] {
  return namedIn(text, withheld).map(({ path, reason, index }) => ({
    code: 'withheld-file',
    message: `The text names "${path}", which is never served, installed or published, as ${WITHHELD_BECAUSE[reason]}.`,
    hint:
      reason === 'ignored'
        ? 'If the skill needs it, track it with "git add --force", or stop ignoring it.'
        : 'If the skill needs it, tell its users how to make their own.',
    ...locator(text)(index),
  }));
}
