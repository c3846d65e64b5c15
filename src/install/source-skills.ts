import { basename, dirname, sep } from 'node:path';
import { folderNameOf, isMainFile } from '../catalog/layout.ts';
import type { Entry, Scan, Source } from '../catalog/source.ts';
import type { Diagnostic } from '../errors.ts';
import { folderFinder, identify, type Identity } from '../skills/identify.ts';

const MAY_HIDE_A_SKILL = new Set(['link-leaves-source', 'dead-link', 'too-deep', 'submodule', 'misnamed-main-file']);

interface Index {
  byLocation: Map<string, Identity>;
  /** By id, and where no id is in the way, by name as written. */
  byName: Map<string, Identity>;
  faults: Diagnostic[];
}

/** Which skills a scan has found. Every main file is read only for a question that fewer cannot answer. */
export class SourceSkills {
  readonly #source: Source;
  readonly #scan: Scan;
  readonly #counts: (entry: Entry) => boolean;
  readonly #entries: Map<string, Entry>;
  #byFolder: ReturnType<typeof folderFinder> | undefined;
  #index: Promise<Index> | undefined;

  /** An entry for which `counts` is false is no part of the source. */
  constructor(source: Source, scan: Scan, counts: (entry: Entry) => boolean) {
    this.#source = source;
    this.#scan = scan;
    this.#counts = counts;
    this.#entries = new Map(scan.entries.map((entry) => [entry.location, entry]));
  }

  entry(location = ''): Entry | undefined {
    const entry = this.#entries.get(location);
    return entry && this.#counts(entry) ? entry : undefined;
  }

  has(location: string | undefined): boolean {
    return this.entry(location) !== undefined;
  }

  /** The skills that load. */
  async all(): Promise<Identity[]> {
    return [...(await this.#readAll()).byLocation.values()];
  }

  /** The skill at a location, if it loads. */
  async at(location: string | undefined): Promise<Identity | undefined> {
    const entry = this.entry(location);
    if (!entry) return undefined;
    const usual = await this.#findUsual(folderNameOf(entry) ?? '');
    return usual?.location === location ? usual : (await this.#readAll()).byLocation.get(entry.location);
  }

  /** By its id, or else by its name as written. */
  async find(id: string): Promise<Identity | undefined> {
    return (await this.#findUsual(id)) ?? (await this.#readAll()).byName.get(id.normalize());
  }

  /** Why skills of the source do not load. A path in the source is given as a location. */
  async faults(): Promise<Diagnostic[]> {
    return (await this.#readAll()).faults;
  }

  /** The fault of the skill at a location, or in a folder of this name. A server names the skill in its message. */
  async faultOf(place: string): Promise<Diagnostic | undefined> {
    const folder = isMainFile(basename(place)) ? dirname(place) : place;
    return (await this.faults()).find(
      ({ path, message }) =>
        path === place || `/${dirname(path)}`.endsWith(`/${folder}`) || message.startsWith(JSON.stringify(folder)),
    );
  }

  async #findUsual(id: string): Promise<Identity | undefined> {
    if (this.#index) return undefined;
    return (this.#byFolder ??= folderFinder(this.#source, this.#scan.entries, this.#counts))(id);
  }

  #readAll(): Promise<Index> {
    return (this.#index ??= indexOf(this.#source, { ...this.#scan, entries: this.#scan.entries.filter(this.#counts) }));
  }
}

async function indexOf(source: Source, { entries, diagnostics }: Scan): Promise<Index> {
  const { byLocation, faults } = await identify(source, entries);
  const skills = [...byLocation.values()];
  const byName = new Map(skills.toReversed().map((skill) => [skill.name.normalize(), skill]));
  for (const skill of skills) byName.set(skill.id, skill);

  const [{ file, location } = { file: '', location: '' }] = entries;
  const root = file?.slice(0, -location.length) ?? '';
  const located = [...faults, ...diagnostics]
    .filter(({ severity, code }) => severity === 'error' || MAY_HIDE_A_SKILL.has(code))
    .map((fault) =>
      fault.path.startsWith(root) ? { ...fault, path: fault.path.slice(root.length).replaceAll(sep, '/') } : fault,
    );
  return { byLocation, byName, faults: located };
}
