// The models that came from the hub, a folder each in the cache.
import { hash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type FolderLock, tryLockFolder } from '../../disk/folder-lock.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { DEFAULT_MODEL, type ModelChoice } from '../model-choice.ts';
import { DEFAULT_MANIFEST, DEFAULT_MODEL_BYTES, MANIFEST_FILE, type ModelManifest, sha256Of } from './model-files.ts';
import { onEnd, startProgram } from './program.ts';

export type HubChoice = ModelChoice & { kind: 'hub' };

/** What the download program is asked. With `pinned`, it fetches exactly those files. */
export interface DownloadJob {
  endpoint: string;
  repository: string;
  revision: string;
  file?: string;
  pinned?: ModelManifest & { bytes: number };
  folder: string;
}

export type DownloadReply = { done: number; total: number } | { error: string } | { isDone: true };

export interface HubOptions {
  /** The cache folder. */
  root: string;
  /** How long the caller will wait. A download that failed lately is then not tried again. Default: no limit. */
  patienceMs?: number;
  onProgress?: (bytes: { done: number; total: number }) => void;
  onNotice?: (message: string) => void;
  signal: AbortSignal;
}

export interface HubModel {
  folder: string;
  digests: Record<string, string>;
  /** Set where the cache could not be written. The caller removes the folder. */
  isTemporary?: boolean;
}

const TRY_AGAIN = 'Run "skillway embed" to try again.';
const FAILURE_FILE = 'failed.json';
const FAILURE_REMEMBERED_MS = 60 * 60_000;

const isPinned = ({ repository, revision, settings }: HubChoice): boolean =>
  repository === DEFAULT_MODEL && !revision && !settings.file;

function folderOf(choice: HubChoice, root: string): string {
  const revision = isPinned(choice) ? DEFAULT_MANIFEST.revision : (choice.revision ?? 'main');
  const variant = hash('sha256', `${revision}\0${choice.settings.file ?? ''}`).slice(0, 8);
  return join(root, 'models', `${choice.repository.replace('/', '--')}-${variant}`);
}

/**
 * Returns a model only if every file still has the digest that it was fetched with. With `trustsUnchanged`, a file that
 * has not been touched since the download is not hashed again.
 */
export function cachedHubModel(
  choice: HubChoice,
  root: string,
  trustsUnchanged = false,
): Promise<HubModel | undefined> {
  return verified(choice, folderOf(choice, root), trustsUnchanged);
}

async function verified(choice: HubChoice, folder: string, trustsUnchanged = false): Promise<HubModel | undefined> {
  try {
    const manifest: ModelManifest = JSON.parse(readFileSync(join(folder, MANIFEST_FILE), 'utf8'));
    const { version, files: digests } = isPinned(choice) ? DEFAULT_MANIFEST : manifest;
    const fetchedAt = statSync(join(folder, MANIFEST_FILE)).mtimeMs;
    for (const [path, digest] of Object.entries(digests)) {
      if (trustsUnchanged && statSync(join(folder, path)).ctimeMs < fetchedAt) continue;
      if ((await sha256Of(join(folder, path))) !== digest) return undefined;
    }
    return version === 1 ? { folder, digests } : undefined;
  } catch {
    return undefined;
  }
}

/** If several processes need the model, one fetches it and the others wait. */
export async function fetchHubModel(choice: HubChoice, options: HubOptions): Promise<HubModel> {
  const { root, patienceMs } = options;
  const endpoint = process.env.HF_ENDPOINT?.trim().replace(/\/+$/, '') || 'https://huggingface.co';
  const unavailable = (reason: string): SkillwayError =>
    new SkillwayError(
      'embedding-model-unavailable',
      `The embedding model ${choice.repository} cannot be had: ${reason}`,
    );
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE?.trim() ?? ''))
    throw unavailable('it is not in the cache, and HF_HUB_OFFLINE is set.');
  const host = /^https?:/i.test(endpoint) && URL.parse(endpoint)?.host;
  if (!host) throw unavailable('HF_ENDPOINT is not an http or https URL.');

  const cached = folderOf(choice, root);
  const failure = patienceMs === undefined ? undefined : recentFailure(cached, host);
  if (failure) throw unavailable(`${failure} ${TRY_AGAIN}`);

  const patience = patienceMs === undefined ? [] : [AbortSignal.timeout(patienceMs)];
  const signal = AbortSignal.any([options.signal, ...patience]);
  let place: Awaited<ReturnType<typeof takeFolder>> | undefined;
  try {
    place = await takeFolder(cached, signal);
    const { folder, isTemporary } = place;
    const fetchedMeanwhile = await verified(choice, folder);
    if (fetchedMeanwhile) return fetchedMeanwhile;
    const pinned = isPinned(choice) ? { ...DEFAULT_MANIFEST, bytes: DEFAULT_MODEL_BYTES } : undefined;
    options.onNotice?.(
      `Fetching the embedding model ${choice.repository}${pinned ? ' (23 MB)' : ''} from ${host}, to search by meaning. ` +
        'To search by words alone, pass --embeddings off or set SKILLWAY_EMBEDDINGS=off.',
    );
    const { repository, revision = 'main', settings } = choice;
    await download({ endpoint, repository, revision, file: settings.file, pinned, folder }, { ...options, signal });
    rmSync(join(folder, FAILURE_FILE), { force: true });
    const fetched = await verified(choice, folder);
    if (!fetched) throw new Error('its files changed while they were saved.');
    return { ...fetched, isTemporary };
  } catch (error) {
    if (place?.isTemporary) rmSync(place.folder, { recursive: true, force: true });
    options.signal.throwIfAborted();
    const reason = patience[0]?.aborted ? `${host} did not deliver it within ${patienceMs! / 1000} s.` : explain(error);
    try {
      writeFileSync(join(cached, FAILURE_FILE), JSON.stringify({ version: 1, host, at: Date.now(), reason }));
    } catch {}
    throw unavailable(patienceMs === undefined ? reason : `${reason} ${TRY_AGAIN}`);
  } finally {
    place?.lock?.release();
  }
}

/** Waits for the lock of the model's folder. Where the cache cannot be written, it gives a temporary folder. */
async function takeFolder(
  folder: string,
  signal: AbortSignal,
): Promise<{ folder: string; lock?: FolderLock; isTemporary?: boolean }> {
  for (;;) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const lock = tryLockFolder(folder);
      if (lock) return { folder, lock };
    } catch {
      return { folder: mkdtempSync(join(tmpdir(), 'skillway-model-')), isTemporary: true };
    }
    await setTimeout(100 + Math.random() * 100, undefined, { signal, ref: false });
  }
}

function recentFailure(folder: string, host: string): string | undefined {
  try {
    const failure = JSON.parse(readFileSync(join(folder, FAILURE_FILE), 'utf8'));
    return failure.host === host && Math.abs(Date.now() - failure.at) < FAILURE_REMEMBERED_MS
      ? failure.reason
      : undefined;
  } catch {
    return undefined;
  }
}

/** It runs in a process of its own, so that neither loading the HTTP client nor hashing holds up a request. */
function download(job: DownloadJob, { onProgress, signal }: HubOptions): Promise<void> {
  signal.throwIfAborted();
  const child = startProgram('download');
  const stop = (): void => void child.kill('SIGKILL');
  signal.addEventListener('abort', stop);
  return new Promise<void>((resolve, reject) => {
    child.on('message', (reply: DownloadReply) => {
      if ('error' in reply) reject(new Error(reply.error));
      else if ('isDone' in reply) resolve();
      else onProgress?.(reply);
    });
    onEnd(child, (cause) => reject(new Error(`${cause}.`)));
    child.send(job);
  }).finally(() => {
    signal.removeEventListener('abort', stop);
    stop();
  });
}
