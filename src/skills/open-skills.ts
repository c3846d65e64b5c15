import { cacheFolder } from '../catalog/cache-folder.ts';
import { Catalog } from '../catalog/catalog.ts';
import type { Diagnostic } from '../errors.ts';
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
  { watch = false, cache = cacheFolder(), pin = [], onProgress, signal }: OpenOptions = {},
): Promise<Skills> {
  // Only a watched catalog catches up by itself once its source is back.
  const sources = await Promise.all([input].flat().map((each) => openSource(each, { cache, allowStale: watch })));
  const skills = new OpenCatalog(await Catalog.open(sources, { watch, cache, onProgress, signal }), pin);
  try {
    for (const id of pin) skills.require(id);
  } catch (error) {
    await skills.close();
    throw error;
  }
  return skills;
}

class OpenCatalog extends View implements Skills {
  readonly #catalog: Catalog;

  constructor(catalog: Catalog, pin: readonly string[]) {
    super(catalog, pin);
    this.#catalog = catalog;
  }

  get diagnostics(): Diagnostic[] {
    return this.#catalog.snapshot.diagnostics;
  }

  get healthy(): boolean {
    return !this.#catalog.shelves.some((shelf) => shelf.isDown);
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
