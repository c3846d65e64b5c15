// The vectors that go with a publish. They are gathered before its transaction, so no publisher waits for a model.
import { cacheFolder } from '../catalog/cache-folder.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import type { EmbedProgress } from '../catalog/vectors/meaning.ts';
import { keyedReferenceTexts } from '../catalog/vectors/read-texts.ts';
import type { Database } from '../database/database.ts';
import { keysWithoutVectors, type TextOfFile } from '../database/vectors.ts';
import {
  buildVectors,
  keepAlive,
  type KeyedText,
  openModel,
  openModelIfHere,
  VectorCache,
  type VectorsByKey,
} from '../embeddings/index.ts';
import { chooseModel, type EmbeddingsOption, type ModelChoice } from '../embeddings/model-choice.ts';
import { SkillwayError } from '../errors.ts';
import type { CheckedSkill } from './draft.ts';

export interface PublishVectorOptions {
  /** The model whose cached vectors are stored too, named as for `openSkills`. Default: none. */
  embeddings?: EmbeddingsOption;
  /** First build the vectors that neither the cache nor the database has. `embeddings` then defaults to true. */
  embed?: boolean;
  onEmbedProgress?: (progress: EmbedProgress) => void;
  /** Called with messages for the user, such as that the model is being fetched. */
  onNotice?: (message: string) => void;
}

export interface GatheredVectors {
  /** The model's id. */
  model: string;
  texts: TextOfFile[];
  /** Only those that the database lacks. */
  vectors: VectorsByKey;
  /** How many skills need vectors, and how many of those will have all of them in the database. */
  total: number;
  complete: number;
}

export function modelOf({ embed, embeddings = embed }: PublishVectorOptions): ModelChoice | undefined {
  const choice = chooseModel(embeddings);
  if (choice || !embed) return choice;
  throw new SkillwayError('embeddings-off', 'There is nothing to embed, as embeddings are off.', {
    hint: 'Name a model with --embeddings, or leave out --embed.',
  });
}

export function textsOfFile({ texts, bundle }: CheckedSkill): (KeyedText & TextOfFile)[] {
  return texts.map((text) => ({ ...text, blob: bundle.files.get(MAIN_FILE)!.digest }));
}

/** Gives nothing if the default model is not on this machine and need not be fetched. A dry run builds nothing. */
export async function gatherVectors(
  database: Database,
  skills: CheckedSkill[],
  choice: ModelChoice,
  { embed, dryRun, onEmbedProgress, onNotice }: PublishVectorOptions & { dryRun?: boolean },
): Promise<GatheredVectors | undefined> {
  const [root, builds] = [cacheFolder(), embed && !dryRun];
  // A database that cannot be used fails before the model is fetched.
  await database.hasSchema();
  const open = builds || choice.isNamed ? openModel : openModelIfHere;
  const embedder = await keepAlive(
    open(choice, {
      root,
      signal: new AbortController().signal,
      onNotice,
      onProgress: (bytes) => onEmbedProgress?.({ step: 'download', ...bytes }),
    }),
  );
  if (!embedder) return undefined;
  try {
    const reference = keyedReferenceTexts()
      .flat()
      .map((text) => ({ ...text, blob: null }));
    const all = [...reference, ...skills.flatMap(textsOfFile)];
    const lacking = await keysWithoutVectors(
      database,
      embedder.id,
      all.map(({ key }) => key),
    );
    const texts = all.filter(({ key }) => lacking.has(key));
    const cache = new VectorCache(root, embedder.id);
    const searched = skills.filter((skill) => skill.texts.length > 0);
    const total = searched.length;
    const onProgress = (share: number) => onEmbedProgress?.({ step: 'build', done: Math.floor(share * total), total });
    const vectors = await (builds
      ? keepAlive(buildVectors(texts, { embedder, cache, name: database.label, onProgress }))
      : cache.get(lacking));
    const isStored = ({ key }: KeyedText): boolean => !lacking.has(key) || vectors.has(key);
    const complete = searched.filter((skill) => skill.texts.every(isStored)).length;
    return { model: embedder.id, texts, vectors, total, complete };
  } finally {
    await embedder.close?.();
  }
}
