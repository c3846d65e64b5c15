import { SkillwayError } from '../errors.ts';
import {
  type EmbeddingModelObject,
  type ModelObject,
  type Provider,
  type ProviderFacts,
  providers,
} from './providers.ts';

export interface EndpointOptions {
  /** Default: the prefix of `model`; else `openai-compatible` when there is a URL; else the maker of the model. */
  provider?: Provider;
  /** A name, `provider:name`, or an AI SDK model object. Default: `LLM_MODEL_ID`. */
  model?: string | ModelObject;
  /** Default: the provider's usual variable, else `LLM_API_KEY`. */
  apiKey?: string;
  /** Default: the provider's usual variable, else `LLM_BASE_URL`, else the provider's own service. */
  baseURL?: string;
}

/** A model, and what to tell a person when it fails. */
export interface Endpoint {
  modelId: string;
  /** Names the model and its URL in a sentence. */
  label: string;
  keyVariable?: string;
  /** What to change for another URL. */
  urlSetting?: string;
  /** Removes the key from a server's error message. */
  redact(text: string): string;
  open(): Promise<ModelObject>;
  /** Opens the name as an embedding model. Absent if the provider has none. */
  openEmbeddings?: () => Promise<EmbeddingModelObject>;
}

export const variable = (name: string | undefined): string | undefined =>
  (name && process.env[name]?.trim()) || undefined;

/** Settles every setting at once, so that a missing one fails before any request. */
export function resolveEndpoint(options: EndpointOptions): Endpoint {
  const { model = variable('LLM_MODEL_ID') } = options;
  if (!model) {
    throw new SkillwayError('model-not-set', 'No model is set.', {
      hint: 'Set LLM_MODEL_ID, or name one such as openai:gpt-4o or ollama:qwen3.',
    });
  }
  if (typeof model !== 'string') {
    const { modelId } = model;
    return { modelId, label: `"${modelId}"`, redact: (text) => text, open: async () => model };
  }

  const sharedURL = variable('LLM_BASE_URL');
  const { provider, modelId } = chooseProvider(model, options.provider, Boolean(options.baseURL || sharedURL));
  const ownURL = options.baseURL || variable(provider.urlVariable);
  const viaShared = sharedURL !== undefined && (ownURL ?? sharedURL) === sharedURL;
  // A URL that was passed in wins over every variable.
  const urlSetting = options.baseURL ? 'the base URL' : (!viaShared && provider.urlVariable) || 'LLM_BASE_URL';
  const url = parseURL(ownURL ?? sharedURL ?? provider.baseURL, provider, urlSetting);

  // LLM_API_KEY belongs to LLM_BASE_URL, and a provider's key to that provider: neither goes to the other's server.
  const ownVariables = (viaShared && !ownURL ? undefined : provider.keyVariables) ?? [];
  const keyVariables = viaShared || !sharedURL ? [...ownVariables, 'LLM_API_KEY'] : ownVariables;
  const keyVariable = keyVariables.find(variable) ?? keyVariables[0];
  const apiKey = options.apiKey?.trim() || variable(keyVariable);
  if (!apiKey && ownVariables.length > 0) {
    throw new SkillwayError('model-key-missing', `There is no API key for "${modelId}".`, {
      hint: `Set ${keyVariable}.`,
    });
  }

  const connection = { baseURL: url.href, apiKey };
  const { openEmbeddings } = provider;
  return {
    modelId,
    label: `"${modelId}" at ${url.origin}${url.pathname}`,
    keyVariable,
    urlSetting,
    redact: (text) => (apiKey && apiKey.length >= 8 ? text.replaceAll(apiKey, '[key]') : text),
    open: () => provider.open(modelId, connection),
    openEmbeddings: openEmbeddings && (() => openEmbeddings(modelId, connection)),
  };
}

function chooseProvider(model: string, named: string | undefined, hasURL: boolean) {
  const [, prefix = '', separator, rest = ''] = /^([\w-]+)([:/])(.+)$/.exec(model) ?? [];
  // Gateways have model names such as `openai/gpt-4o`, which must reach them whole.
  const prefixed = providers.has(prefix) && (named ?? prefix) === prefix && (separator === ':' || !hasURL);
  const maker = [...providers].find(([, { models }]) => models?.test(model))?.[0];
  const name = prefixed ? prefix : (named ?? (hasURL ? 'openai-compatible' : maker));
  const provider = providers.get(name ?? '');
  if (provider) return { provider, modelId: prefixed ? rest : model };
  throw new SkillwayError(
    'unknown-provider',
    name ? `There is no provider "${name}".` : `It is not clear who serves "${model}".`,
    { hint: `Name one of ${[...providers.keys()].join(', ')}, as in ollama:qwen3, or set LLM_BASE_URL.` },
  );
}

function parseURL(text: string | undefined, provider: ProviderFacts, setting: string): URL {
  const url = text && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new SkillwayError('invalid-model-url', 'The model needs an http or https base URL, with no password in it.', {
      hint: `Set ${setting} to one such as http://localhost:8080/v1.`,
    });
  }
  // The makers' own clients take a bare host, and add the version themselves.
  if (url.pathname === '/' && provider.baseURL) url.pathname = new URL(provider.baseURL).pathname;
  return url;
}
