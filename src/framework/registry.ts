import { SkillwayError } from '../errors.ts';

/** Something that an app or the server lists. */
export interface RegistryEntry<Metadata = unknown> {
  readonly name: string;
  /** `<app>:<name>`. */
  readonly fullName: string;
  readonly metadata: Metadata;
}

export interface RegistryEvent<Entry> {
  kind: 'reset' | 'added' | 'removed';
  /** Counts the changes. */
  version: number;
  snapshot: Entry[];
}

export interface SubscribeOptions<Entry> {
  /** Call the listener at once with the current entries. */
  immediate?: boolean;
  /** Which entries a snapshot holds. */
  filter?: (entry: Entry) => boolean;
}

export class Registry<Entry extends RegistryEntry> {
  readonly #kind: string;
  readonly #entries = new Map<string, Entry>();
  readonly #listeners = new Set<(kind: RegistryEvent<Entry>['kind']) => void>();
  #version = 0;

  constructor(kind: string, entries: readonly Entry[]) {
    this.#kind = kind;
    for (const entry of entries) this.add(entry);
  }

  findByName(name: string): Entry | undefined {
    return this.#entries.get(name);
  }

  findByQualifiedName(fullName: string): Entry | undefined {
    return this.all().find((entry) => entry.fullName === fullName);
  }

  hasAny(): boolean {
    return this.#entries.size > 0;
  }

  /** Returns the function that stops listening. */
  subscribe(
    { immediate, filter = () => true }: SubscribeOptions<Entry>,
    listener: (event: RegistryEvent<Entry>) => void,
  ): () => void {
    const tell = (kind: RegistryEvent<Entry>['kind']): void =>
      listener({ kind, version: this.#version, snapshot: this.all().filter(filter) });
    this.#listeners.add(tell);
    if (immediate) tell('reset');
    return () => void this.#listeners.delete(tell);
  }

  /** What no two entries may share. */
  protected keyOf(entry: Entry): string {
    return entry.name;
  }

  protected all(): Entry[] {
    return [...this.#entries.values()];
  }

  protected add(entry: Entry): void {
    const key = this.keyOf(entry);
    const earlier = this.#entries.get(key);
    if (earlier) {
      const message = `The ${this.#kind} "${key}" is defined twice: as ${earlier.fullName} and ${entry.fullName}.`;
      throw new SkillwayError('duplicate-definition', message, { hint: 'Rename one of them.' });
    }
    this.#entries.set(key, entry);
    this.#changed('added');
  }

  protected remove(name: string): boolean {
    const wasThere = this.#entries.delete(name);
    if (wasThere) this.#changed('removed');
    return wasThere;
  }

  #changed(kind: RegistryEvent<Entry>['kind']): void {
    this.#version++;
    for (const tell of this.#listeners) tell(kind);
  }
}
