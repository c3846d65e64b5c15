// The process that runs a local model. It is told the model first, and then answers each text with its vector.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Tokenizer } from '@huggingface/tokenizers';
import type * as Onnx from 'onnxruntime-web';
import { explain } from '../../errors.ts';
import { TOKENIZER_CONFIG_FILE, TOKENIZER_FILE } from '../local/model-files.ts';
import type { ModelReply } from '../local/model-process.ts';
import type { LocalModel } from '../local/read-model.ts';
import type { Pooling } from '../model-choice.ts';
import { normalize } from '../vector.ts';
import { onParentMessage, tellParent } from './parent.ts';

type Embed = (text: string) => Promise<Float32Array>;

let loading: Promise<Embed> | undefined;
let last: Promise<unknown> = Promise.resolve();

onParentMessage<LocalModel | string>((message) => {
  if (typeof message !== 'string') return void (last = (loading = load(message)).catch(() => {}));
  last = last
    .then(async () => tellParent<ModelReply>({ vector: await (await loading!)(message) }))
    .catch((error: unknown) => tellParent<ModelReply>({ error: explain(error) }));
});

/** The native runtime where the user has installed it and it loads. Both have the same interface. */
async function loadRuntime(): Promise<typeof Onnx> {
  try {
    return createRequire(import.meta.url)('onnxruntime-node');
  } catch {
    // These flags cut the time to the first vector by a third. They are set here so that one which a later V8 drops
    // does no harm.
    for (const flag of ['--wasm-lazy-validation', '--wasm-tiering-budget=200000000']) setFlagsFromString(flag);
    const runtime = await import('onnxruntime-web');
    runtime.env.wasm.numThreads = 1;
    runtime.env.wasm.wasmPaths = new URL('./', import.meta.url).href;
    return runtime;
  }
}

async function load(model: LocalModel): Promise<Embed> {
  const runtime = await loadRuntime();
  const options = {
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    logSeverityLevel: 3,
    // Optimizing the graph takes longer than it saves on one text.
    graphOptimizationLevel: model.isForOneRequest ? 'disabled' : 'all',
  } as const;
  const [session, tokenize] = await Promise.all([
    runtime.InferenceSession.create(join(model.folder, model.file), options),
    loadTokenizer(model),
  ]);
  const output = ['sentence_embedding', 'last_hidden_state', 'token_embeddings', session.outputNames[0]].find((name) =>
    session.outputNames.includes(name),
  )!;

  return async (text) => {
    const ids = tokenize(text);
    const inputs: Record<string, number[] | undefined> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: ids.map(() => 0),
      position_ids: ids.map((_, at) => at),
    };
    const feeds = session.inputNames.map((name) => {
      if (!inputs[name]) throw new Error(`It wants the input "${name}", which a text does not give.`);
      return [name, new runtime.Tensor('int64', BigInt64Array.from(inputs[name], BigInt), [1, ids.length])];
    });
    const { data, dims, type } = (await session.run(Object.fromEntries(feeds), [output]))[output];
    if (type !== 'float32' || output === 'logits') throw new Error(`Its output "${output}" is not an embedding.`);
    if (dims.length === 2) return normalize(data as Float32Array, model.width);
    if (model.hasDenseLayers) throw new Error('Its ONNX file lacks the Dense layers that modules.json lists.');
    return normalize(pool(data as Float32Array, dims[2], model.pooling), model.width);
  };
}

async function loadTokenizer({ folder, mostTokens }: LocalModel): Promise<(text: string) => number[]> {
  const json = async (name: string) => JSON.parse((await readFile(join(folder, name), 'utf8')).trim());
  const tokenizer = new Tokenizer(await json(TOKENIZER_FILE), await json(TOKENIZER_CONFIG_FILE).catch(() => ({})));
  const frame: number[] = tokenizer.encode('').ids;
  return (text) => {
    const { ids } = tokenizer.encode(text);
    if (ids.length <= mostTokens) return ids;
    // Truncate the text, but keep the special tokens that close it.
    const closing = frame.filter((id, at) => id === ids.at(at - frame.length));
    return [...ids.slice(0, mostTokens - closing.length), ...closing];
  };
}

/** From one vector a token to one for the text. The mean is left as a sum, as only its direction counts. */
function pool(tokens: Float32Array, width: number, pooling: Pooling): Float32Array {
  if (pooling === 'cls') return tokens.subarray(0, width);
  if (pooling === 'last') return tokens.subarray(-width);
  const sum = new Float32Array(width);
  for (let at = 0; at < tokens.length; at++) sum[at % width] += tokens[at];
  return sum;
}
