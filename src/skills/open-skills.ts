import { abortable } from '../abortable.ts';
import { cacheFolder } from '../catalog/cache-folder.ts';
import { Catalog } from '../catalog/catalog.ts';
import type { EmbedOptions } from '../catalog/vectors/meaning.ts';
import { chooseModel } from '../embeddings/model-choice.ts';
import { type Diagnostic, SkillwayError } from '../errors.ts';
import type { RemoteSourceOptions } from '../sources/remote.ts';
import type { CatalogChange, OpenOptions, Skills, SourceInput } from './api.ts';
import { openSource, usualSources } from './sources.ts';
import { View } from './view.ts';

/**
 * Opens one catalog over the sources; where names clash, the earlier source wins. With none, it opens the project's
 * usual folders.
 *
 * @example
 * const skills = await openSkills('./skills');
 * const [best] = await skills.search('merge two PDF files');
 */
export async function openSkills(
  input: SourceInput | readonly SourceInput[] = usualSources(),
  options: OpenOptions = {},
): Promise<Skills> {
  const { skills, prepared } = await openByWords(input, options);
  try {
    await abortable(prepared, options.signal);
    return skills;
  } catch (error) {
    await skills.close();
    throw error;
  }
}

/** Resolves as soon as the catalog can be searched by words. `openSkills` also waits for `prepared`. */
export async function openByWords(
  input: SourceInput | readonly SourceInput[],
  options: OpenOptions & Pick<RemoteSourceOptions, 'fetchLater'>,
): Promise<{ skills: Skills; prepared: Promise<void> }> {
  const { watch = false, cache = cacheFolder(), pin = [], onProgress, signal } = options;
  const model = chooseModel(options.embeddings);
  // Only a watched catalog catches up by itself once its source is back.
  const remote = { cache, allowStale: watch, fetchLater: watch && options.fetchLater };
  const sources = await Promise.all([input].flat().map((each) => openSource(each, remote)));
  const vectors = model && (await import('../catalog/vectors/catalog-vectors.ts'));
  // The model loads in its own process while the skills are read here.
  const started =
    options.buildVectors === 'never' ? vectors?.startModelIfHere(model!, { ...options, cache }) : undefined;
  const settled = started?.catch(() => undefined);
  const catalog = await Catalog.open(sources, { watch, cache, onProgress, signal }).catch(async (error: unknown) => {
    await (await settled)?.close?.();
    throw error;
  });
  const skills = new OpenCatalog(catalog, pin);
  try {
    for (const id of pin) skills.require(id);
    if (vectors) catalog.vectors = new vectors.CatalogVectors(catalog, model, { ...options, cache }, started);
  } catch (error) {
    await (await settled)?.close?.();
    await skills.close();
    throw error;
  }
  return { skills, prepared: catalog.vectors?.prepared ?? Promise.resolve() };
}

class OpenCatalog extends View implements Skills {
  readonly #catalog: Catalog;

  constructor(catalog: Catalog, pin: readonly string[]) {
    super(catalog, pin);
    this.#catalog = catalog;
  }

  get diagnostics(): Diagnostic[] {
    return this.#catalog.diagnostics;
  }

  get healthy(): boolean {
    return !this.#catalog.shelves.some((shelf) => shelf.isDown);
  }

  async embed(options: EmbedOptions = {}): Promise<void> {
    if (this.#catalog.vectors || options.within !== undefined) return this.#catalog.vectors?.embed(options);
    throw new SkillwayError('embeddings-off', 'There is nothing to embed, as embeddings are off.', {
      hint: 'Name a model with the embeddings option, --embeddings or SKILLWAY_EMBEDDINGS.',
    });
  }

  refresh(): Promise<void> {
    return this.#catalog.refresh();
  }

  onChange(listener: (change: CatalogChange) => void): () => void {
    const hear = (ids: string[]): void => listener({ ids });
    this.#catalog.listeners.add(hear);
    return () => void this.#catalog.listeners.delete(hear);
  }

  close(): Promise<void> {
    return this.#catalog.close();
  }
}
