export { buildVectors } from './build-vectors.ts';
export type { Embedder } from './embedder.ts';
export { keepAlive } from './keep-alive.ts';
export { hasNativeRuntime } from './local/model-process.ts';
export { openModel, openModelIfHere, type OpenModelOptions } from './open-model.ts';
export { VectorCache, type VectorsByKey } from './vector-cache.ts';
export { decodeVector, type KeyedText, keyedText, type Vector } from './vector.ts';
