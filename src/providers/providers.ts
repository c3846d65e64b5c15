/** An AI SDK model, in outline: the SDK's own declarations do not compile without `skipLibCheck`. */
export interface ModelObject {
  readonly specificationVersion: 'v2' | 'v3' | 'v4';
  readonly modelId: string;
  doStream(options: never): PromiseLike<unknown>;
}

/** An AI SDK embedding model, in outline. */
export interface EmbeddingModelObject {
  readonly specificationVersion: 'v2' | 'v3' | 'v4';
  readonly provider: string;
  readonly modelId: string;
  doEmbed(options: never): PromiseLike<unknown>;
}

interface Connection {
  baseURL: string;
  apiKey: string | undefined;
}

export interface ProviderFacts {
  baseURL?: string;
  urlVariable?: string;
  /** Listed for a provider that needs a key. */
  keyVariables?: string[];
  /** Model names that need no provider beside them. */
  models?: RegExp;
  open(model: string, connection: Connection): Promise<ModelObject>;
  openEmbeddings?: (model: string, connection: Connection) => Promise<EmbeddingModelObject>;
}

/** If it is given no key, a provider's package sends the one in the environment, whoever owns the URL. */
const keyed = ({ baseURL, apiKey }: Connection) => ({ baseURL, apiKey: apiKey ?? 'none' });

async function compatibleProvider(connection: Connection) {
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return createOpenAICompatible({ name: 'compatible', includeUsage: true, ...connection });
}

const compatible: ProviderFacts = {
  open: async (model, connection) => (await compatibleProvider(connection))(model),
  openEmbeddings: async (model, connection) => (await compatibleProvider(connection)).embeddingModel(model),
};

const OPENAI_HOST = /(^|\.)api\.openai\.com$/;

/** OpenAI's current models refuse tools on Chat Completions, which is still what other servers and proxies speak. */
const openOpenAI: ProviderFacts['open'] = async (model, connection) => {
  const [{ createOpenAI }, { wrapLanguageModel }] = await Promise.all([import('@ai-sdk/openai'), import('ai')]);
  const openai = createOpenAI(keyed(connection));
  if (!OPENAI_HOST.test(new URL(connection.baseURL).hostname)) return openai.chat(model);
  return wrapLanguageModel({
    model: openai.responses(model),
    middleware: {
      specificationVersion: 'v3',
      // By default, the Responses API stores each conversation, and makes every input of a tool required.
      transformParams: async ({ params }) => ({
        ...params,
        providerOptions: { openai: { store: false } },
        tools: params.tools?.map((tool) => ({ ...tool, strict: false })),
      }),
    },
  });
};

export type Provider = 'openai' | 'anthropic' | 'google' | 'ollama' | 'openai-compatible' | 'local';

const table: Record<Provider, ProviderFacts> = {
  openai: {
    baseURL: 'https://api.openai.com/v1',
    urlVariable: 'OPENAI_BASE_URL',
    keyVariables: ['OPENAI_API_KEY'],
    models: /^(gpt-(?!oss)|chatgpt-|o\d)/,
    open: openOpenAI,
    openEmbeddings: async (model, connection) =>
      (await import('@ai-sdk/openai')).createOpenAI(keyed(connection)).embeddingModel(model),
  },
  anthropic: {
    baseURL: 'https://api.anthropic.com/v1',
    urlVariable: 'ANTHROPIC_BASE_URL',
    keyVariables: ['ANTHROPIC_API_KEY'],
    models: /^claude-/,
    open: async (model, connection) => (await import('@ai-sdk/anthropic')).createAnthropic(keyed(connection))(model),
  },
  google: {
    baseURL: 'https://generativelanguage.googleapis.com/v1beta',
    keyVariables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    models: /^gemini-/,
    open: async (model, connection) =>
      (await import('@ai-sdk/google')).createGoogleGenerativeAI(keyed(connection))(model),
    openEmbeddings: async (model, connection) =>
      (await import('@ai-sdk/google')).createGoogleGenerativeAI(keyed(connection)).embeddingModel(model),
  },
  ollama: { baseURL: 'http://localhost:11434/v1', ...compatible },
  'openai-compatible': compatible,
  local: compatible,
};

export const providers: ReadonlyMap<string, ProviderFacts> = new Map(Object.entries(table));
