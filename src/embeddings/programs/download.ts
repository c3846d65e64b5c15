// The process that fetches a model from the hub. It is told one job, and reports progress until it is done.
import { createHash } from 'node:crypto';
import { createWriteStream, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { rename } from '../../disk/rename.ts';
import { writeAtomically } from '../../disk/write-atomically.ts';
import { explain } from '../../errors.ts';
import { formatBytes, limits } from '../../limits.ts';
import type { DownloadJob, DownloadReply } from '../local/hub-cache.ts';
import * as names from '../local/model-files.ts';
import { Hub, type HubFile } from './hub.ts';
import { onParentMessage, tellParent } from './parent.ts';

const PROGRESS_MS = 100;

onParentMessage<DownloadJob>((job) => {
  download(job).then(
    () => tellParent<DownloadReply>({ isDone: true }),
    (error: unknown) => tellParent<DownloadReply>({ error: explain(error) }),
  );
});

async function download(job: DownloadJob): Promise<void> {
  const { repository, pinned, folder } = job;
  const hub = new Hub(job.endpoint);
  const files: HubFile[] = pinned
    ? Object.entries(pinned.files).map(([path, digest]) => ({ repository, revision: pinned.revision, path, digest }))
    : await findFiles(hub, job);
  const total = pinned?.bytes ?? files.reduce((sum, { size = 0 }) => sum + size, 0);
  const most = pinned?.bytes ?? limits.embeddingModelBytes;
  const tooLarge = new Error(pinned ? 'the download is too long.' : `it is over the limit of ${formatBytes(most)}.`);
  if (total > most) throw tooLarge;

  let [done, toldAt] = [0, 0];
  const count = (bytes: number): void => {
    if ((done += bytes) > most) throw tooLarge;
    if (performance.now() - toldAt < PROGRESS_MS) return;
    toldAt = performance.now();
    tellParent<DownloadReply>({ done, total: Math.max(done, total) });
  };
  const manifest: names.ModelManifest = { version: 1, revision: files[0].revision, files: {} };
  for (const file of files) manifest.files[file.path] = await save(hub, file, join(folder, file.path), count);
  tellParent<DownloadReply>({ done, total: done });
  writeAtomically(join(folder, names.MANIFEST_FILE), JSON.stringify(manifest, undefined, 2));
}

/** The first answer settles the commit, so that all files come from one. */
async function findFiles(hub: Hub, { repository, revision, file }: DownloadJob): Promise<HubFile[]> {
  const tokenizer = await hub.describe(repository, revision, names.TOKENIZER_FILE);
  if (!tokenizer) throw new Error(`the hub has no such model, or the model has no ${names.TOKENIZER_FILE}.`);
  const describe = (path: string) => hub.describe(repository, tokenizer.revision, path);
  const candidates = file ? [file] : names.WEIGHTS_FILES;
  const weights = (await Promise.all(candidates.map(describe))).find(Boolean);
  if (!weights) throw new Error(`it has no ${candidates.join(' or ')}. Choose a model with an ONNX export.`);

  const usage = [names.POOLING_FILE, names.PROMPTS_FILE, names.LENGTH_FILE, names.MODULES_FILE];
  const found = await Promise.all([...usage, names.TOKENIZER_CONFIG_FILE].map(describe));
  // An ONNX conversion often lacks the pooling and prefix settings. Its card names the original model, which has them.
  const base = found[0] ? undefined : await baseModelOf(hub, await describe('README.md'));
  for (const [at, path] of base ? usage.entries() : [])
    found[at] ??= await hub.describe(base!, 'main', path).catch(() => undefined);
  return [tokenizer, ...found.filter((each) => each !== undefined), weights];
}

async function baseModelOf(hub: Hub, card: HubFile | undefined): Promise<string | undefined> {
  const header = card && (await text(hub.read(card))).split('\n---')[0];
  return header && /^base_model:\s+(?:- )?["']?(\w[\w.-]*\/\w[\w.-]*)/m.exec(header)?.[1];
}

/** The file gets its name only once its digest is right. Gives its SHA-256. */
async function save(hub: Hub, file: HubFile, target: string, count: (bytes: number) => void): Promise<string> {
  const draft = `${target}.part`;
  const sha256 = createHash('sha256');
  const gitSha1 = createHash('sha1').update(`blob ${file.size}\0`);
  mkdirSync(dirname(target), { recursive: true });
  try {
    await pipeline(async function* () {
      for await (const chunk of hub.read(file)) {
        count(chunk.length);
        for (const digest of [sha256, gitSha1]) digest.update(chunk);
        yield chunk;
      }
    }, createWriteStream(draft));
    const digests = [sha256.digest('hex'), gitSha1.digest('hex')];
    // Git's digest covers the size, so it proves nothing where the hub has not given one.
    const canCheck = file.digest !== undefined && (file.digest.length === 64 || file.size !== undefined);
    if (canCheck && !digests.includes(file.digest!))
      throw new Error(`${file.path} arrived cut or altered: its digest is not the expected one.`);
    rename(draft, target);
    return digests[0];
  } finally {
    rmSync(draft, { force: true });
  }
}
