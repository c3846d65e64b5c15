import { hash } from 'node:crypto';
import { explain, SkillwayError } from '../errors.ts';
import type { Embedder, TextRole } from './embedder.ts';
import { describeSettings, type EmbeddingModelObject, type ModelSettings } from './model-choice.ts';
import { normalize } from './vector.ts';

const TIMEOUT_MS = 60_000;
const SECONDS_A_TEXT = 0.01;
const GOOGLE_TASKS = { request: 'RETRIEVAL_QUERY', passage: 'RETRIEVAL_DOCUMENT' };

/** Embeds one word, to learn that the model answers and how wide its vectors are. */
export async function openProviderModel(
  given: string | EmbeddingModelObject,
  settings: ModelSettings,
  signal: AbortSignal,
): Promise<Embedder> {
  const { label, model, redact } = await connect(given);
  const { embedMany } = await import('ai');
  let width: number | undefined;

  async function embed(texts: readonly string[], role: TextRole, given = signal): Promise<Float32Array[]> {
    const prefix = (role === 'request' ? settings.query : settings.passage) ?? '';
    try {
      const { embeddings } = await embedMany({
        model: model as never,
        values: texts.map((text) => prefix + text),
        providerOptions: { google: { taskType: GOOGLE_TASKS[role] } },
        abortSignal: AbortSignal.any([given, AbortSignal.timeout(TIMEOUT_MS)]),
      });
      const vectors = embeddings.map((embedding) => normalize(embedding, settings.width));
      width ??= vectors[0]?.length;
      if (vectors.length === texts.length && vectors.every(({ length }) => length === width)) return vectors;
      throw new Error('Its vectors differ in number or width from what was asked.');
    } catch (error) {
      given.throwIfAborted();
      throw new SkillwayError('embedding-failed', `The embedding model ${label} failed: ${redact(explain(error))}`);
    }
  }

  await embed(['skill'], 'request');
  return {
    id: hash('sha256', JSON.stringify([label, settings.query, settings.passage, width])).slice(0, 32),
    settings: describeSettings({ query: settings.query, passage: settings.passage, width }),
    batchSize: 64,
    embed,
    secondsFor: () => SECONDS_A_TEXT,
  };
}

async function connect(model: string | EmbeddingModelObject) {
  if (typeof model !== 'string')
    return { label: `"${model.modelId}" of ${model.provider}`, model, redact: (text: string) => text };
  throw new SkillwayError('bad-embeddings', `Give "${model}" as an AI SDK model.`);
}
