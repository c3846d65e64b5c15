import { hash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { explain, SkillwayError } from '../../errors.ts';
import type { ModelSettings, Pooling } from '../model-choice.ts';
import * as files from './model-files.ts';

/** All that is needed to run a model. */
export interface LocalModel extends ModelSettings {
  id: string;
  folder: string;
  file: string;
  weightsBytes: number;
  pooling: Pooling;
  /** Whether neither the model nor the user has said how to pool. */
  isPoolingAssumed: boolean;
  /** Whether layers follow the pooling, which the ONNX file must then contain. */
  hasDenseLayers: boolean;
  mostTokens: number;
  isForOneRequest?: boolean;
}

/** Time grows with the square of a text's length, and skills' texts are short. */
const MOST_TOKENS = 256;

const POOLING_MODES: Record<string, Pooling | undefined> = {
  mean: 'mean',
  mean_tokens: 'mean',
  // It differs from the mean only in length, and vectors are scaled to length 1.
  mean_sqrt_len_tokens: 'mean',
  cls: 'cls',
  cls_token: 'cls',
  lasttoken: 'last',
};

/** Reads what a model's folder says about it. `digests` are those that the caller has worked out already. */
export async function readModel(
  folder: string,
  settings: ModelSettings,
  digests: Record<string, string> = {},
): Promise<LocalModel> {
  const unusable = (reason: string, hint?: string): SkillwayError =>
    new SkillwayError('embedding-model-unusable', `The embedding model in ${folder} cannot be used: ${reason}`, {
      hint,
    });
  const has = (name: string): boolean => existsSync(join(folder, name));
  function json(name: string) {
    try {
      return (has(name) && JSON.parse(readFileSync(join(folder, name), 'utf8').trim())) || undefined;
    } catch (error) {
      throw unusable(`${name} cannot be read: ${explain(error)}`);
    }
  }

  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw unusable('there is no such folder.');
  const candidates = settings.file ? [settings.file] : files.WEIGHTS_FILES;
  const file = candidates.find(has);
  if (!file) throw unusable(`it has no ${candidates.join(' or ')}.`, 'Name another ONNX file with ?file=NAME.onnx.');
  if (!has(files.TOKENIZER_FILE)) throw unusable(`it has no ${files.TOKENIZER_FILE}.`);
  const weightsBytes = statSync(join(folder, file)).size;
  if (weightsBytes < 1024 && readFileSync(join(folder, file), 'utf8').startsWith('version https://git-lfs'))
    throw unusable(`${file} is only a Git LFS pointer.`, 'Run "git lfs pull" in that folder.');
  const [weights, tokenizer] = await Promise.all(
    [file, files.TOKENIZER_FILE].map(async (name) => digests[name] ?? files.sha256Of(join(folder, name))),
  );

  const modes = poolingModes(json(files.POOLING_FILE) ?? {});
  const isDefault = weights === files.DEFAULT_MANIFEST.files[files.WEIGHTS_FILES[0]];
  const stated = settings.pooling ?? (modes.length === 1 ? POOLING_MODES[modes[0]] : undefined);
  if (!stated && modes.length > 0) throw unusable(`it pools by ${modes.join(' and ')}, which is not supported.`);

  const prompts = json(files.PROMPTS_FILE)?.prompts ?? {};
  const length = json(files.LENGTH_FILE)?.max_seq_length ?? json(files.TOKENIZER_CONFIG_FILE)?.model_max_length;
  const use = {
    pooling: stated ?? 'mean',
    query: settings.query ?? prompts.query ?? '',
    passage: settings.passage ?? (prompts.document || prompts.passage || ''),
    width: settings.width,
    mostTokens: Math.min(Number(length) || MOST_TOKENS, MOST_TOKENS),
  };
  return {
    ...use,
    id: hash('sha256', JSON.stringify([weights, tokenizer, use])).slice(0, 32),
    folder,
    file,
    weightsBytes,
    isPoolingAssumed: !stated && !isDefault,
    hasDenseLayers: [json(files.MODULES_FILE)].flat().some((module) => String(module?.type).endsWith('.Dense')),
  };
}

/** sentence-transformers writes either a switch for each mode, or the modes' names. */
function poolingModes(config: Record<string, unknown>): string[] {
  if (config.pooling_mode) return [config.pooling_mode].flat().map(String);
  return Object.keys(config).flatMap((key) => (config[key] === true && /^pooling_mode_(.+)/.exec(key)?.[1]) || []);
}
