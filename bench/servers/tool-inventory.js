// Tools like those of a gateway to many services, and searches for them. Each takes the text that an echo needs.
const SERVICES = 'billing calendar chat crm drive helpdesk hiring mail payroll warehouse'.split(' ');
const VERBS = 'archive approve create delete export fetch list merge share update'.split(' ');
const NOUNS = (
  'account attachment budget comment contact contract folder invoice label member ' +
  'message note order policy receipt report schedule shipment template ticket'
).split(' ');

function wordsOf(at) {
  return { verb: VERBS[at % 10], noun: NOUNS[Math.floor(at / 10) % 20], service: SERVICES[Math.floor(at / 200) % 10] };
}

export function inventory(count) {
  return Array.from({ length: count }, (_, at) => {
    const { verb, noun, service } = wordsOf(at);
    return {
      name: `${service}_${verb}_${noun}`,
      description: `Use it to ${verb} one ${noun} in the ${service} service. Returns the ${noun} as it then stands.`,
      parameter: `Which ${noun} is meant.`,
    };
  });
}

/** One search for each of 2,000 tools, so that none is asked twice in a row. */
export const searches = Array.from({ length: 2000 }, (_, at) => {
  const { verb, noun, service } = wordsOf((at * 37) % 2000);
  return {
    query: `${verb} a ${noun} in ${service}`,
    words: `${verb}.*${noun}|${service}_${noun}`,
    expression: `^${service}_(${verb}|get)_${noun}s?\\b`,
  };
});
