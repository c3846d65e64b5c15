import { hash } from 'node:crypto';
import type { wrapEmbeddingModel } from 'ai';
import { explain, SkillwayError } from '../errors.ts';
import { resolveEndpoint, variable } from '../providers/endpoint.ts';
import type { EmbeddingModelObject, Provider } from '../providers/providers.ts';
import type { Embedder, TextRole } from './embedder.ts';
import { describeSettings, type ModelSettings } from './model-choice.ts';
import { normalize } from './vector.ts';

type SdkModel = ReturnType<typeof wrapEmbeddingModel>;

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
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const { embeddings } = await embedMany({
        model: forSdk6(model),
        values: texts.map((text) => prefix + text),
        providerOptions: { google: { taskType: GOOGLE_TASKS[role] } },
        abortSignal: AbortSignal.any([given, timeout]),
      });
      const vectors = embeddings.map((embedding) => normalize(embedding, settings.width));
      width ??= vectors[0]?.length;
      if (vectors.length === texts.length && vectors.every(({ length }) => length === width)) return vectors;
      throw new Error('Its vectors differ in number or width from what was asked.');
    } catch (error) {
      given.throwIfAborted();
      const reason = timeout.aborted ? 'It did not answer within a minute.' : redact(explain(error));
      throw new SkillwayError('embedding-failed', `The embedding model ${label} failed: ${reason}`);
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

/**
 * Every version of the AI SDK calls an embedding model in the same way. Warnings are dropped, since the SDK prints them
 * on stdout.
 */
function forSdk6(given: EmbeddingModelObject): SdkModel {
  const model = given as unknown as SdkModel;
  const { provider, modelId, maxEmbeddingsPerCall } = model;
  const doEmbed: SdkModel['doEmbed'] = async (request) => ({ ...(await model.doEmbed(request)), warnings: [] });
  return { specificationVersion: 'v3', provider, modelId, maxEmbeddingsPerCall, supportsParallelCalls: false, doEmbed };
}

async function connect(model: string | EmbeddingModelObject) {
  if (typeof model !== 'string')
    return { label: `"${model.modelId}" of ${model.provider}`, model, redact: (text: string) => text };
  // The URL of the commands' language model is used only for a provider that has no address of its own.
  const languageModelURL = model.startsWith('openai-compatible:') ? variable('SKILLWAY_BASE_URL') : undefined;
  // Naming the provider keeps an unknown prefix from passing as part of a model's name.
  const provider = model.split(':')[0] as Provider;
  const endpoint = resolveEndpoint({
    provider,
    model,
    baseURL: variable('SKILLWAY_EMBEDDINGS_URL') ?? languageModelURL,
  });
  if (!endpoint.openEmbeddings)
    throw new SkillwayError('bad-embeddings', `The provider ${provider} has no embedding models.`);
  return {
    label: endpoint.label,
    model: await endpoint.openEmbeddings(),
    redact: (text: string) => endpoint.redact(text),
  };
}
