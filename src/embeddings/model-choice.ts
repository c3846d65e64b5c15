import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { SkillwayError } from '../errors.ts';
import type { EmbeddingModelObject } from '../providers/providers.ts';

/**
 * `true` means the model in `SKILLWAY_EMBEDDINGS`, or else the default model if it is available. A string is `default`,
 * `off`, a model of the Hugging Face hub, a folder, or `provider:model`.
 */
export type EmbeddingsOption = boolean | string | EmbeddingModelObject;

const POOLINGS = ['mean', 'cls', 'last'] as const;
export type Pooling = (typeof POOLINGS)[number];

/** What the user says about a model, after a `?` in its name. It wins over what the model says itself. */
export interface ModelSettings {
  pooling?: Pooling;
  /** The prefixes of requests and of passages. */
  query?: string;
  passage?: string;
  width?: number;
  /** The ONNX file, where a model has several. */
  file?: string;
}

type ModelPlace =
  | { kind: 'hub'; repository: string; revision?: string }
  | { kind: 'folder'; folder: string }
  | { kind: 'provider'; model: string | EmbeddingModelObject };

export type ModelChoice = ModelPlace & {
  /** As messages and reports show it. */
  name: string;
  /** A model that the user named must work. If the default model was not named and fails, search goes on by words. */
  isNamed: boolean;
  settings: ModelSettings;
};

export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';

const OFF = /^(off|false|no|none|0)$/i;
const ON = /^(on|true|yes|1|)$/i;
const PROVIDER_MODEL = /^[a-z][\w-]+:(?!\/\/)./i;
const HUB_MODEL = /^(?<repository>\w[\w.-]*\/\w[\w.-]*)(?:@(?<revision>\w[\w.-]*))?$/;
const PATH = /^(?:[.~/\\]|[a-z]:[/\\])/i;

/** Gives nothing when search is to go by words alone. Nothing is read or fetched yet. */
export function chooseModel(option: EmbeddingsOption | undefined): ModelChoice | undefined {
  if (!option) return undefined;
  if (typeof option === 'object') {
    if (typeof option.doEmbed !== 'function') throw badChoice('The embeddings option is not an embedding model.');
    const name = `${option.provider}:${option.modelId}`;
    return { kind: 'provider', model: option, name, isNamed: true, settings: {} };
  }
  const [, given, query] = /^([^?]*)\??(.*)$/s.exec(
    option === true ? (process.env.SKILLWAY_EMBEDDINGS ?? '') : option,
  )!;
  const model = given.trim();
  if (OFF.test(model)) return undefined;
  const isNamed = !ON.test(model);
  const name = isNamed && model.toLowerCase() !== 'default' ? model : DEFAULT_MODEL;
  return { ...placeOf(name), name: query ? `${name}?${query}` : name, isNamed, settings: settingsOf(query) };
}

function placeOf(model: string): ModelPlace {
  if (model === DEFAULT_MODEL) return { kind: 'hub', repository: model };
  if (PROVIDER_MODEL.test(model)) return { kind: 'provider', model };
  // A host starts the server without a shell, so nothing else expands the tilde.
  const folder = resolve(model.replace(/^~(?=$|[/\\])/, homedir));
  if (PATH.test(model) || statSync(folder, { throwIfNoEntry: false })) return { kind: 'folder', folder };
  const { repository, revision } = HUB_MODEL.exec(model)?.groups ?? {};
  if (repository) return { kind: 'hub', repository, revision };
  throw badChoice(`${JSON.stringify(model)} names no embedding model.`);
}

function badChoice(message: string): SkillwayError {
  const hint = `Give default, off, a folder, a hub model such as ${DEFAULT_MODEL}, or one such as openai:text-embedding-3-small.`;
  return new SkillwayError('bad-embeddings', message, { hint });
}

function settingsOf(query: string): ModelSettings {
  const settings: ModelSettings = {};
  for (const [key, value] of new URLSearchParams(query)) {
    const pooling = POOLINGS.find((each) => each === value);
    if (key === 'query' || key === 'passage') settings[key] = value;
    else if (key === 'pooling' && pooling) settings.pooling = pooling;
    else if (key === 'width' && /^[1-9]\d*$/.test(value)) settings.width = Number(value);
    else if (key === 'file' && /^(?:\w[\w.-]*\/)*\w[\w.-]*\.onnx$/.test(value)) settings.file = value;
    else {
      throw new SkillwayError(
        'bad-embeddings',
        `An embedding model has no setting ${JSON.stringify(`${key}=${value}`)}.`,
        {
          hint: `The settings are pooling=${POOLINGS.join('|')}, query=PREFIX, passage=PREFIX, width=NUMBER and file=NAME.onnx.`,
        },
      );
    }
  }
  return settings;
}

/** The settings that change a model's vectors, for a person to check. */
export function describeSettings({ pooling, query, passage, width }: ModelSettings): string {
  return [
    pooling && `${pooling} pooling`,
    query || passage
      ? `the prefixes ${JSON.stringify(query ?? '')} and ${JSON.stringify(passage ?? '')}`
      : 'no prefixes',
    width && `${width} dimensions`,
  ]
    .filter(Boolean)
    .join(', ');
}
