import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../catalog/digest.ts';
import { explain } from '../../errors.ts';
import { entryFor, hostPath, type McpConfig, type Server, type ServerEntry } from '../../hosts/index.ts';
import { ConfigText } from './config-text.ts';
import type { Disk } from './disk.ts';
import type { Connection, Ledger } from './ledger.ts';

export interface Change {
  /** Absolute. */
  path: string;
  /** For a config: whose it is. */
  hosts?: string[];
  /** `left-alone` is a conflict or a failure. */
  status: 'added' | 'updated' | 'unchanged' | 'removed' | 'left-alone';
  reason?: string;
  entry?: ServerEntry;
}

type Outcome = Omit<Change, 'path' | 'hosts'>;

/** Writes and takes back one server's entries and files. It never changes what the ledger does not show to be ours. */
export class Wiring {
  readonly changes: Change[] = [];
  readonly connection: Connection;
  readonly #ledger: Ledger;
  readonly #disk: Disk;
  readonly #name: string;
  readonly #force: boolean;

  constructor(ledger: Ledger, name: string, force = false) {
    this.connection = ledger.connection(name);
    this.#ledger = ledger;
    this.#disk = ledger.disk;
    this.#name = name;
    this.#force = force;
  }

  /** Returns whether the host now has the server. */
  putEntry(file: string, host: string, config: McpConfig, server: Server): boolean {
    return this.#attempt(file, host, () => {
      const entry = entryFor(server, config);
      const text = this.#disk.read(file);
      const current = new ConfigText(text ?? '', config, this.#name);
      const ours = this.connection.entries[file];
      const claim = (): void => {
        this.connection.entries[file] = { entry, hosts: [...new Set([...(ours?.hosts ?? []), host])] };
      };

      if (current.entry === undefined) {
        const added = current.add(entry);
        if (text === undefined) this.#ledger.origins[file] = { had: 'nothing' };
        else this.#ledger.origins[file] ??= added.origin;
        claim();
        this.#writeClaimed(file, added.text);
        return { status: 'added', entry };
      }
      const isAskedAgain = !ours || isDeepStrictEqual(ours.entry, entry);
      if (isDeepStrictEqual(current.entry, entry) || (isAskedAgain && includes(current.entry, entry))) {
        if (ours) claim();
        return { status: 'unchanged', entry };
      }
      if (!ours) throw new Error(`it already has a server named "${this.#name}"; choose another with --name`);
      this.#checkUnedited(isDeepStrictEqual(current.entry, ours.entry), 'replaces');
      this.#disk.write(file, current.replace(entry));
      claim();
      return { status: 'updated', entry };
    });
  }

  takeEntry(file: string, host: string, config: McpConfig): void {
    const ours = this.connection.entries[file];
    this.#attempt(file, host, () => {
      const others = ours.hosts.filter((other) => other !== host);
      if (others.length > 0) {
        ours.hosts = others;
        return { status: 'unchanged', reason: `${others.join(', ')} still uses the entry` };
      }
      const current = new ConfigText(this.#disk.read(file) ?? '', config, this.#name);
      if (current.entry !== undefined) {
        this.#checkUnedited(isDeepStrictEqual(current.entry, ours.entry), 'removes');
        const origin = this.#ledger.origins[file] ?? { had: 'key' };
        const rest = current.remove(origin);
        if (origin.had === 'nothing' && rest.trim() === '') this.#disk.delete(file);
        else this.#disk.write(file, rest);
      }
      delete this.connection.entries[file];
      if (!this.#ledger.holdsEntriesIn(file)) delete this.#ledger.origins[file];
      return { status: current.entry === undefined ? 'unchanged' : 'removed' };
    });
  }

  putFile(file: string, text: string): void {
    this.#attempt(file, undefined, () => {
      const current = this.#disk.read(file);
      const { files } = this.connection;
      if (current === undefined) {
        files[file] = fingerprint(text);
        this.#writeClaimed(file, text);
        return { status: 'added' };
      }
      const isSame = fingerprint(current) === fingerprint(text);
      if (!isSame) {
        if (!(file in files)) throw new Error('connect did not write this file');
        this.#checkUnedited(fingerprint(current) === files[file], 'replaces');
        this.#disk.write(file, text);
      }
      if (file in files) files[file] = fingerprint(text);
      return { status: isSame ? 'unchanged' : 'updated' };
    });
  }

  takeFile(file: string): void {
    this.#attempt(file, undefined, () => {
      const current = this.#disk.read(file);
      if (current !== undefined) this.#checkUnedited(fingerprint(current) === this.connection.files[file], 'removes');
      this.#disk.delete(file);
      delete this.connection.files[file];
      return { status: current === undefined ? 'unchanged' : 'removed' };
    });
  }

  /** The ledger comes first, so a run that is killed leaves nothing that the next would take for a person's. */
  #writeClaimed(file: string, text: string): void {
    this.#disk.makeFoldersFor(file);
    this.#ledger.save();
    this.#disk.write(file, text);
  }

  #checkUnedited(isUnedited: boolean, verb: string): void {
    if (!isUnedited && !this.#force) throw new Error(`what connect wrote has been edited; --force ${verb} it`);
  }

  /** A config that hosts share is reported once. */
  #report(file: string, host: string | undefined, outcome: Outcome): void {
    const path = hostPath(file);
    const earlier = this.changes.find((change) => change.path === path);
    if (!earlier) return void this.changes.push({ path, ...(host && { hosts: [host] }), ...outcome });
    if (host) earlier.hosts?.push(host);
    if (outcome.status !== 'unchanged') Object.assign(earlier, { reason: undefined }, outcome);
  }

  /** One file's failure stops no other. */
  #attempt(file: string, host: string | undefined, work: () => Outcome): boolean {
    const before = structuredClone(this.connection);
    try {
      this.#report(file, host, work());
      return true;
    } catch (error) {
      Object.assign(this.connection, before);
      if (!this.#ledger.holdsEntriesIn(file)) delete this.#ledger.origins[file];
      this.#report(file, host, { status: 'left-alone', reason: explain(error) });
      return false;
    }
  }
}

/** Whether an entry has these settings, whatever else a person or a host has added to it. */
function includes(entry: unknown, settings: ServerEntry): boolean {
  return isDeepStrictEqual(entry, Object.assign({}, entry, settings));
}

/** The same however git or an editor ends the lines. */
function fingerprint(text: string): string {
  return digestOf(text.replaceAll('\r\n', '\n'));
}
