import { dirname } from 'node:path';
import { z } from 'zod';
import { lockFolder } from '../../disk/folder-lock.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { hostPath, hosts } from '../../hosts/index.ts';
import type { Origin } from './config-format.ts';
import { Disk } from './disk.ts';
import { ledgerPath } from './named-sources.ts';

const connectionSchema = z.object({
  /** By config file: the entry as it was written, and the hosts that it is there for. */
  entries: z.record(z.string(), z.object({ entry: z.unknown(), hosts: z.array(z.string()) })),
  /** By file, and then by `Setting.id`: the other values that were written, such as hooks. */
  settings: z.record(z.string(), z.record(z.string(), z.unknown())).default(() => ({})),
  /** The digests of the files that were written whole. */
  files: z.record(z.string(), z.string()),
  /** The shims that were asked for by name. */
  shims: z.array(z.object({ glob: z.string(), skill: z.string() })),
});

const padding = z.string().regex(/^\s*$/);
const originSchema = z.object({
  isNew: z.boolean(),
  made: z.array(z.string()),
  paddings: z.record(z.string(), padding),
});

const ledgerSchema = z.object({
  version: z.literal(2),
  connections: z.record(z.string(), connectionSchema),
  origins: z.record(z.string(), originSchema),
  folders: z.array(z.string()),
});

/** Version 1 stored only servers' entries, so its origin said how much of the path to them a config already had. */
const firstOriginSchema = z.object({ had: z.enum(['nothing', 'file', 'root', 'key']), padding: padding.optional() });
const firstLedgerSchema = ledgerSchema
  .extend({ version: z.literal(1), origins: z.record(z.string(), firstOriginSchema) })
  .transform((ledger): Contents => {
    const origins = Object.entries(ledger.origins).map(([file, origin]) => [file, migratedOrigin(file, origin)]);
    return { ...ledger, version: 2, origins: Object.fromEntries(origins) };
  });

function migratedOrigin(file: string, { had, padding = '' }: z.infer<typeof firstOriginSchema>): Origin {
  const configs = hosts.flatMap((host) => host.mcp?.value ?? []);
  const key = configs.find((config) => [...config.projectFiles, ...config.userFiles].includes(file))?.key ?? '';
  if (had === 'key') return { isNew: false, made: [], paddings: { [key]: padding } };
  if (had === 'root') return { isNew: false, made: [key], paddings: { '': padding } };
  return { isNew: had === 'nothing', made: ['', key], paddings: {} };
}

export type WiredServer = z.infer<typeof connectionSchema>;
type Contents = z.infer<typeof ledgerSchema>;

export interface ConfigScope {
  /** Works on the user's own configs, not those of the working directory. Default: false. */
  user?: boolean;
  /** Reports the changes and makes none. Default: false. */
  dryRun?: boolean;
  signal?: AbortSignal;
}

/** What `connect` wrote, so that it can tell its own work from a person's. It holds no secret. */
export class ConnectionLedger {
  readonly disk: Disk;
  readonly #path: string;
  readonly #contents: Contents;

  constructor(disk: Disk, user = false) {
    this.disk = disk;
    this.#path = ledgerPath(user);
    this.#contents = this.#read();
    for (const folder of this.#contents.folders) disk.madeFolders.add(folder);
  }

  get origins(): Contents['origins'] {
    return this.#contents.origins;
  }

  connection(name: string): WiredServer {
    const { connections } = this.#contents;
    if (!Object.hasOwn(connections, name)) connections[name] = { entries: {}, settings: {}, files: {}, shims: [] };
    return connections[name];
  }

  /** The connections but this one. */
  others(name: string): WiredServer[] {
    return Object.entries(this.#contents.connections).flatMap(([other, each]) => (other === name ? [] : each));
  }

  holdsValuesIn(file: string): boolean {
    return Object.values(this.#contents.connections).some(
      ({ entries, settings }) => file in entries || file in settings,
    );
  }

  save(): void {
    const connections = Object.entries(this.#contents.connections).filter(
      ([, { entries, settings, files }]) => Object.keys({ ...entries, ...settings, ...files }).length > 0,
    );
    if (connections.length === 0) return this.disk.delete(this.#path);
    const folders = [...this.disk.madeFolders].sort();
    const text = `${JSON.stringify({ ...this.#contents, connections: Object.fromEntries(connections), folders }, undefined, 2)}\n`;
    // Git may have checked it out with other line endings.
    if (text !== this.disk.read(this.#path)?.replaceAll('\r\n', '\n')) this.disk.write(this.#path, text);
  }

  #read(): Contents {
    try {
      const text = this.disk.read(this.#path);
      if (text === undefined) return { version: 2, connections: {}, origins: {}, folders: [] };
      return ledgerSchema.or(firstLedgerSchema).parse(JSON.parse(text.trimStart()));
    } catch (cause) {
      const isMalformed = cause instanceof SyntaxError || cause instanceof z.ZodError;
      const fault = isMalformed ? 'is damaged, or is from a newer skillway' : `cannot be read: ${explain(cause)}`;
      const message = `${hostPath(this.#path)} ${fault}. Nothing was changed.`;
      throw new SkillwayError('bad-ledger', message, { cause, hint: 'Restore the file, or update skillway.' });
    }
  }
}

/**
 * Runs `work` while holding the lock of its scope. It is synchronous, which leaves a host little time to write in
 * between.
 */
export async function withLedger<Result>(
  scope: ConfigScope,
  work: (ledger: ConnectionLedger) => Result,
): Promise<Result> {
  const disk = new Disk(scope.dryRun);
  if (scope.dryRun) return work(new ConnectionLedger(disk, scope.user));
  const path = ledgerPath(scope.user);
  disk.makeFoldersFor(path);
  const lock = await lockFolder(dirname(hostPath(path)), scope.signal);
  try {
    const ledger = new ConnectionLedger(disk, scope.user);
    const result = work(ledger);
    disk.prune();
    ledger.save();
    return result;
  } finally {
    lock.release();
    disk.prune();
  }
}
