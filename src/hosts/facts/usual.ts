// What several hosts have in common.
import type { Treatment } from '../host.ts';

/** Treatments that were seen by running the host. */
export const loads = (phrase = 'loads it'): Treatment => ({ outcome: 'loads', phrase, evidence: 'ran' });
export const cuts = (phrase: string): Treatment => ({ outcome: 'cuts', phrase, evidence: 'ran' });
export const refuses: Treatment = { outcome: 'refuses', phrase: 'refuses the skill', evidence: 'ran' };
export const skips: Treatment = { outcome: 'skips', phrase: 'skips the skill', evidence: 'ran' };

/** The likelier outcome, where it depends on the very text at fault. */
export const varies = (likely: Treatment): Treatment => ({ ...likely, evidence: 'unconfirmed' });

/** What most hosts that were run do. Each host's own facts add to these and overrule them. */
export const usual = {
  'unquoted-colon': loads(),
  'byte-order-mark': loads(),
  'description-too-long': loads('shows the whole description'),
  'missing-description': skips,
  'name-mismatch': loads('goes by the name, not the folder'),
  'comment-cuts-value': cuts('loses everything after the #'),
  'main-file-case': skips,
};

export const garbles = cuts('garbles the characters that are not UTF-8');
export const usesFolderName = loads('goes by the folder');
export const usesBodyText = loads('describes it with text from the body');

export const topLevel = { depth: 1, insideSkills: false };
export const anyDepth = { depth: Infinity, insideSkills: false };
export const xmlEntry =
  '  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n    <location>{path}</location>\n  </skill>\n';
