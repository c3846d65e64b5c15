// What a local model consists of, in the layout of sentence-transformers and Transformers.js.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';

/** The first that a model has is used. Quantized weights are a quarter of the size, and two or three times as fast. */
export const WEIGHTS_FILES = ['onnx/model_quantized.onnx', 'model_quantized.onnx', 'onnx/model.onnx', 'model.onnx'];
export const TOKENIZER_FILE = 'tokenizer.json';
export const TOKENIZER_CONFIG_FILE = 'tokenizer_config.json';
export const POOLING_FILE = '1_Pooling/config.json';
export const PROMPTS_FILE = 'config_sentence_transformers.json';
export const LENGTH_FILE = 'sentence_bert_config.json';
export const MODULES_FILE = 'modules.json';

/** What a download holds. It is written last, as `model.json`, so a folder that has one is whole. */
export interface ModelManifest {
  version: 1;
  revision: string;
  /** The SHA-256 of each file, by its path. */
  files: Record<string, string>;
}

export const MANIFEST_FILE = 'model.json';

export const DEFAULT_MANIFEST: ModelManifest = {
  version: 1,
  revision: '751bff37182d3f1213fa05d7196b954e230abad9',
  files: {
    [TOKENIZER_CONFIG_FILE]: '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
    [TOKENIZER_FILE]: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
    [WEIGHTS_FILES[0]]: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
};

export const DEFAULT_MODEL_BYTES = 23_684_397;

export async function sha256Of(path: string): Promise<string> {
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) digest.update(chunk);
  return digest.digest('hex');
}
