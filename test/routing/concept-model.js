import { createHash } from 'node:crypto';
import { memorySource } from 'skillway';
import { opened } from '../support/catalog.js';

const WIDTH = 200;
const CONCEPTS = [
  'weather forecast rain umbrella drizzle sleet',
  'invoices billing unpaid debtors owe',
  'slides presentation deck keynote',
  'subtitles captions',
  'films movie footage',
].map((words) => words.split(' '));

function wordVector(word) {
  const concept = CONCEPTS.find((words) => words.includes(word));
  const bytes = createHash('shake256', { outputLength: WIDTH }).update(concept?.[0] ?? word);
  return Array.from(bytes.digest(), (byte) => (byte - 127.5) * (concept ? 3 : 1));
}

function vectorOf(text, cone) {
  // Like an English model, it has one token for every word in another script.
  const words = text.toLowerCase().match(/[a-z\d]+|\p{L}/gu) ?? [];
  const vectors = words.map((word) => wordVector(/\w/.test(word) ? word : '?'));
  const sum = Array.from({ length: WIDTH }, (_, at) => vectors.reduce((total, vector) => total + vector[at], 0));
  const length = Math.hypot(...sum) || 1;
  return sum.map((component, at) => component / length + (at < 2 ? cone : 0));
}

/** An AI SDK embedding model that knows a few synonyms. A `cone` above 0 pushes all its cosines towards 1. */
export function conceptModel({ cone = 0 } = {}) {
  const texts = [];
  return {
    specificationVersion: 'v3',
    provider: 'test',
    modelId: `concepts-${cone}`,
    maxEmbeddingsPerCall: 1000,
    supportsParallelCalls: false,
    texts,
    async doEmbed({ values }) {
      texts.push(...values);
      return { embeddings: values.map((text) => vectorOf(text, cone)), warnings: [] };
    },
  };
}

/** A catalog of `{ name: description }` or `{ name: { description, body } }`, with its vectors. */
export async function embedded(skills, model = conceptModel()) {
  const files = Object.entries(skills).map(([name, skill]) => {
    const { description, body = '' } = typeof skill === 'string' ? { description: skill } : skill;
    return [`${name}/SKILL.md`, `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n${body}`];
  });
  const options = { embeddings: model, buildVectors: 'on-request', cache: false };
  const catalog = await opened(memorySource(Object.fromEntries(files)), options);
  await catalog.embed();
  return catalog;
}
