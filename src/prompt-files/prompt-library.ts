import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from '../errors.ts';
import { Watcher } from '../sources/folder/watcher.ts';
import { type PromptReading, readPromptFolders, requireFolders } from './prompt-folders.ts';
import type { FilePrompt } from './read-prompt.ts';

export interface LibraryOptions {
  /** The names of the server's other prompts. */
  taken(): string[];
  /** Called once for each fault, and not again while it lasts. */
  onDiagnostic(diagnostic: Diagnostic): void;
}

/** The prompts of some folders, as they were last read. */
export class PromptLibrary {
  readonly #folders: string[];
  readonly #options: LibraryOptions;
  #reading: PromptReading = { prompts: [], diagnostics: [], links: new Map() };
  #readingMs = 0;
  #watcher: Watcher | undefined;

  constructor(folders: readonly string[], options: LibraryOptions) {
    requireFolders(folders);
    this.#folders = folders.map((folder) => resolve(folder));
    this.#options = options;
    this.#read();
  }

  get prompts(): FilePrompt[] {
    return this.#reading.prompts;
  }

  /** Follows the folders until `close`. `onChange` learns whether a prompt's own text changed, or only what it embeds. */
  watch(onChange: (textsDiffer: boolean) => void): void {
    const texts = () => this.prompts.map(({ name, document }) => [name, document]);
    const follow = (): void => this.#watcher?.follow(this.#reading.links, this.#readingMs);
    this.#watcher = new Watcher(() => {
      if (!this.#watcher) return;
      const before = texts();
      this.#read();
      follow();
      onChange(!isDeepStrictEqual(before, texts()));
    });
    follow();
  }

  async close(): Promise<void> {
    const watcher = this.#watcher;
    this.#watcher = undefined;
    await watcher?.close();
  }

  #read(): void {
    const start = performance.now();
    const known = new Set(this.#reading.diagnostics.map(({ path, message }) => path + message));
    this.#reading = readPromptFolders(this.#folders, this.#options.taken());
    this.#readingMs = performance.now() - start;
    for (const each of this.#reading.diagnostics)
      if (!known.has(each.path + each.message)) this.#options.onDiagnostic(each);
  }
}
