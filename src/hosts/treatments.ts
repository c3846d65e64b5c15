import type { Treatment } from './host.ts';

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
