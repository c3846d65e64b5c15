import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../catalog/digest.ts';
import { explain } from '../../errors.ts';
import { entryFor, hostPath, type McpConfig, type Server, type ServerEntry } from '../../hosts/index.ts';
import { HOOK_TOOL } from '../../skills/hook/answer.ts';
import type { ConfigPath } from './config-format.ts';
import { ConfigText } from './config-text.ts';
import type { Disk } from './disk.ts';
import type { WiredServer, ConnectionLedger } from './ledger.ts';
import { isToolHook, recordOf, type Setting } from './settings.ts';

export interface ConfigChange {
  /** Absolute. */
  path: string;
  /** For a config: whose it is. */
  hosts?: string[];
  /** `left-alone` is a conflict or a failure. */
  status: 'added' | 'updated' | 'unchanged' | 'removed' | 'left-alone';
  reason?: string;
  entry?: ServerEntry;
}

type FileChange = Omit<ConfigChange, 'path' | 'hosts'>;

/** Writes and removes one server's entries, settings and files. It never changes what is not known to be ours. */
export class Wiring {
  readonly changes: ConfigChange[] = [];
  readonly connection: WiredServer;
  readonly #ledger: ConnectionLedger;
  readonly #disk: Disk;
  readonly #name: string;
  readonly #force: boolean;

  constructor(ledger: ConnectionLedger, name: string, force = false) {
    this.connection = ledger.connection(name);
    this.#ledger = ledger;
    this.#disk = ledger.disk;
    this.#name = name;
    this.#force = force;
  }

  /** Returns whether the host now has the server. An entry that a person wrote need not have the `extras`. */
  putEntry(file: string, host: string, config: McpConfig, server: Server, extras: ServerEntry): boolean {
    return this.#attempt(file, host, () => {
      const entry = { ...entryFor(server, config), ...extras };
      const path = [config.key, this.#name];
      const text = this.#open(file, config.format);
      const current = text.get(path);
      const ours = this.connection.entries[file];
      const claim = (): void => {
        this.connection.entries[file] = { entry, hosts: [...new Set([...(ours?.hosts ?? []), host])] };
      };

      if (current === undefined) {
        claim();
        this.#add(file, text, path, entry);
        return { status: 'added', entry };
      }
      const isAskedAgain = !ours || isDeepStrictEqual(ours.entry, entry);
      const needed = ours ? entry : entryFor(server, config);
      if (isDeepStrictEqual(current, entry) || (isAskedAgain && includes(current, needed))) {
        if (ours) claim();
        return { status: 'unchanged', entry };
      }
      if (!ours) throw new Error(`it already has a server named "${this.#name}"; choose another with --name`);
      this.#checkUnedited(isDeepStrictEqual(current, ours.entry), 'replaces');
      this.#disk.write(file, text.replace(path, entry));
      claim();
      return { status: 'updated', entry };
    });
  }

  /** Returns whether the host is rid of the server. */
  takeEntry(file: string, host: string, { format, key }: McpConfig): boolean {
    const ours = this.connection.entries[file];
    return this.#attempt(file, host, () => {
      const others = ours.hosts.filter((other) => other !== host);
      if (others.length > 0) {
        ours.hosts = others;
        return { status: 'unchanged', reason: `${others.join(', ')} still uses the entry` };
      }
      const text = this.#open(file, format);
      const current = text.get([key, this.#name]);
      if (current !== undefined) {
        this.#checkUnedited(isDeepStrictEqual(current, ours.entry), 'removes');
        this.#remove(file, text, [key, this.#name]);
      }
      delete this.connection.entries[file];
      return { status: current === undefined ? 'unchanged' : 'removed' };
    });
  }

  /** Returns whether the host now has a value there. One that a person has set stays as it is. */
  putSetting(setting: Setting, value: unknown): boolean {
    const { id, file, format } = setting;
    return this.#attempt(file, undefined, () => {
      const text = this.#open(file, format);
      const found = setting.find(text);
      const recorded = this.connection.settings[file]?.[id];
      const claim = (): void => void ((this.connection.settings[file] ??= {})[id] = recordOf(value));
      if (!found) {
        claim();
        this.#add(file, text, ...setting.insertion(text, value));
        return { status: 'added' };
      }
      const current = text.get(found.path);
      const isSame = isDeepStrictEqual(current, value);
      if (isSame && (setting.isSigned || this.#isShared(setting))) claim();
      if (!isSame && !setting.isSigned) this.#disown(setting);
      if (isSame || !setting.isSigned) return { status: 'unchanged' };
      const isUnedited = recorded === undefined || isDeepStrictEqual(recordOf(current), recorded);
      const isAskedAgain = isDeepStrictEqual(recordOf(value), recorded) && isToolHook(current) === isToolHook(value);
      if (!isUnedited && isAskedAgain && !this.#force) return { status: 'unchanged' };
      this.#checkUnedited(isUnedited || isToolHook(current), 'replaces');
      this.#disk.write(file, text.replace(found.path, value));
      claim();
      return { status: 'updated' };
    });
  }

  /** Returns whether no value of ours is left there. With `only`, values of ours that do not match it may stay. */
  takeSetting(setting: Setting, only: (value: unknown) => boolean = () => true): boolean {
    const { id, file, format } = setting;
    const recorded = this.connection.settings[file]?.[id];
    if (recorded === undefined && !(setting.isSigned && this.#mentionsServer(file))) return true;
    return this.#attempt(file, undefined, () => {
      const text = this.#open(file, format);
      const found = setting.find(text);
      const current = found && text.get(found.path);
      if (found && !only(current)) return undefined;
      const isUnedited = recorded === undefined || isDeepStrictEqual(recordOf(current), recorded);
      const goes = found && (setting.isSigned || (isUnedited && !this.#isShared(setting)));
      if (goes) {
        // Left behind, a hook that calls a tool would send prompts to the next server of that name.
        this.#checkUnedited(isUnedited || isToolHook(current), 'removes');
        this.#remove(file, text, found.whole ?? found.path);
      }
      this.#disown(setting);
      return goes ? { status: 'removed' } : undefined;
    });
  }

  /** Returns whether the file now has this text. */
  putFile(file: string, text: string): boolean {
    return this.#attempt(file, undefined, () => {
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
      if (this.hasWritten(file)) files[file] = fingerprint(text);
      return { status: isSame ? 'unchanged' : 'updated' };
    });
  }

  takeFile(file: string): void {
    if (!(file in this.connection.files)) return;
    this.#attempt(file, undefined, () => {
      const isShared = this.#ledger.others(this.#name).some(({ files }) => file in files);
      const current = isShared ? undefined : this.#disk.read(file);
      if (current !== undefined) this.#checkUnedited(fingerprint(current) === this.connection.files[file], 'removes');
      if (!isShared) this.#disk.delete(file);
      delete this.connection.files[file];
      return { status: current === undefined ? 'unchanged' : 'removed' };
    });
  }

  leaveAlone(file: string, host: string, reason: string): void {
    this.#report(file, host, { status: 'left-alone', reason });
  }

  /** For this server or another. */
  hasWritten(file: string): boolean {
    return [this.connection, ...this.#ledger.others(this.#name)].some(({ files }) => file in files);
  }

  #disown({ file, id }: Setting): void {
    const { settings } = this.connection;
    delete settings[file]?.[id];
    if (Object.keys(settings[file] ?? {}).length === 0) delete settings[file];
  }

  #isShared({ file, id, isSigned }: Setting): boolean {
    return !isSigned && this.#ledger.others(this.#name).some(({ settings }) => settings[file]?.[id] !== undefined);
  }

  /** A file that does not mention our server is not parsed, so its faults are not reported. */
  #mentionsServer(file: string): boolean {
    try {
      const text = this.#disk.read(file) ?? '';
      return text.includes(HOOK_TOOL) || text.includes(`hook --name ${this.#name} `);
    } catch {
      return false;
    }
  }

  #open(file: string, format: McpConfig['format']): ConfigText {
    return new ConfigText(this.#disk.read(file) ?? '', format);
  }

  #add(file: string, text: ConfigText, path: ConfigPath, value: unknown): void {
    const isNew = !this.#disk.exists(file);
    const origin = structuredClone((!isNew && this.#ledger.origins[file]) || { isNew, made: [], paddings: {} });
    const added = text.add(path, value, origin);
    this.#ledger.origins[file] = origin;
    this.#writeClaimed(file, added);
  }

  #remove(file: string, text: ConfigText, path: ConfigPath): void {
    const origin = this.#ledger.origins[file] ?? { isNew: false, made: [], paddings: {} };
    const rest = text.remove(path, origin);
    if (origin.isNew && rest.trim() === '') this.#disk.delete(file);
    else this.#disk.write(file, rest);
  }

  /**
   * The ledger is written first. Otherwise, after a killed run, the next one would think that a person had written the
   * file.
   */
  #writeClaimed(file: string, text: string): void {
    this.#disk.makeFoldersFor(file);
    this.#ledger.save();
    this.#disk.write(file, text);
  }

  #checkUnedited(isUnedited: boolean, verb: string): void {
    if (!isUnedited && !this.#force) throw new Error(`what connect wrote has been edited; --force ${verb} it`);
  }

  /** Each file is reported once. Several changes of different kinds make an update. */
  #report(file: string, host: string | undefined, outcome: FileChange): void {
    const path = hostPath(file);
    const earlier = this.changes.find((change) => change.path === path);
    if (!earlier) return void this.changes.push({ path, ...(host && { hosts: [host] }), ...outcome });
    if (host) (earlier.hosts ??= []).push(host);
    if (outcome.entry) earlier.entry = outcome.entry;
    if (outcome.status === 'unchanged' || earlier.status === 'left-alone' || earlier.status === outcome.status) return;
    const status =
      outcome.status === 'left-alone' || (earlier.status === 'unchanged' && host) ? outcome.status : 'updated';
    Object.assign(earlier, { reason: outcome.reason, status });
  }

  /** One file's failure stops no other. */
  #attempt(file: string, host: string | undefined, work: () => FileChange | undefined): boolean {
    const before = structuredClone(this.connection);
    try {
      const outcome = work();
      if (outcome) this.#report(file, host, outcome);
      return true;
    } catch (error) {
      Object.assign(this.connection, before);
      this.#report(file, host, { status: 'left-alone', reason: explain(error) });
      return false;
    } finally {
      if (!this.#ledger.holdsValuesIn(file)) delete this.#ledger.origins[file];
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
