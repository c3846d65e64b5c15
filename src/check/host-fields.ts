// The rules about settings that only some hosts read.
import { POLICY_FILE } from '../catalog/policy-file.ts';
import { hintsOf } from '../catalog/search-document.ts';
import { fieldPosition } from '../format/read-document.ts';
import type { Reading } from '../format/read-skill.ts';
import { type Host, hostsOfferingManualOnly } from '../hosts/index.ts';
import type { Observation } from './finding.ts';

const MANUAL_FIELD = 'disable-model-invocation';
const MAY_HOLD_TRIGGERS = /^(?:trigger|when)/i;
const WHEN_TO_USE = /^when[-_ ]?to[-_ ]?use$/i;
/** A slash command, a file or a pattern of files, or a setting. */
const IS_NO_REQUEST = /^(?:$|\/|\S*(?:\*\S*|\.\w+)$|(?:(?:manual|auto|always|explicit)\w*|true|false)$)/;

/** `hasPolicy` is true if the skill's `agents/openai.yaml` makes it manual-only in Codex. */
export function manualOnly(reading: Reading, hasPolicy: boolean): Observation[] {
  const hasField = reading.header?.manualOnly ?? false;
  if (!hasField && !hasPolicy) return [];
  const offers = (host: Host): boolean =>
    !(hasPolicy && host.policyFile) && (!hasField || hostsOfferingManualOnly([host]).length > 0);
  const code = 'manual-only-offered';
  const affects = { test: offers, outcome: 'offers', phrase: 'still offers it to the model' } as const;
  if (!hasField) {
    const message = `The skill is for people to call, but only Codex reads ${POLICY_FILE}.`;
    const hint = `Add "${MANUAL_FIELD}: true" to the header.`;
    return [{ code, message, hint, line: 1, column: 1, affects: { ...affects, onlyIfNamed: true } }];
  }
  const message = 'The skill is for people to call, but some hosts ignore this field.';
  const forCodex = hasPolicy
    ? ''
    : ` For Codex, set "allow_implicit_invocation: false" under "policy" in ${POLICY_FILE}.`;
  const hint = `Keep it out of those hosts' folders, and let it ask before it does anything lasting.${forCodex}`;
  return [{ code, message, hint, affects, ...fieldPosition(reading, MANUAL_FIELD, 'key') }];
}

/** Hosts choose a skill by its name and description, so they never see trigger text that is only in another field. */
export function ignoredTriggers(reading: Reading): Observation[] {
  const { header } = reading;
  if (!header || header.manualOnly) return [];
  let forSomeHosts: Observation | undefined;
  for (const fields of [header.fields, header.metadata]) {
    for (const field of Object.keys(fields).filter((key) => MAY_HOLD_TRIGGERS.test(key))) {
      const { name, description } = header;
      const frontmatter = { [WHEN_TO_USE.test(field) ? 'triggers' : field]: fields[field] };
      const seen = `${name} ${description}`.toLowerCase();
      const lost = hintsOf({ name, description, frontmatter })
        .flatMap((hint) => hint.split(/[,\n]/))
        .map((phrase) => phrase.trim().toLowerCase())
        .find((phrase) => !IS_NO_REQUEST.test(phrase) && !seen.includes(phrase));
      if (!lost) continue;
      const isAtTop = fields === header.fields;
      const isReadBySome = isAtTop && field === 'when_to_use';
      const observation: Observation = {
        code: 'ignored-triggers',
        message: `${isReadBySome ? 'Most hosts' : 'Hosts'} ignore "${field}", and choose a skill by its name and description.`,
        hint: `Put the words that matter, such as "${lost.slice(0, 60)}", in the description.`,
        ...fieldPosition(reading, isAtTop ? field : 'metadata', 'key'),
      };
      if (!isReadBySome) return [observation];
      const test = (host: Host): boolean => !host.fields.when_to_use;
      forSomeHosts = { ...observation, affects: { test, outcome: 'cuts', phrase: 'ignores it', onlyIfNamed: true } };
    }
  }
  return forSomeHosts ? [forSomeHosts] : [];
}
