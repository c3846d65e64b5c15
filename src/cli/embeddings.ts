// What the commands share about searching by meaning.
import { Option } from 'commander';
import { formatCount } from '../limits.ts';
import type { EmbedProgress, OpenOptions, Skills } from '../skills/index.ts';
import { count, oneLine, say, showStatus } from './output.ts';

export interface EmbeddingsFlag {
  embeddings?: string;
}

/** How long a command that was asked for something else may spend on vectors. */
const QUICK_BUILD_SECONDS = 10;
/** Without a terminal, progress is a line this often. */
const LINE_EVERY_MS = 10_000;

export function embeddingsOption(byDefault = 'a small local model'): Option {
  const description = `search by meaning with: default, off, a hub model, a folder or provider:model (default: ${byDefault})`;
  return new Option('--embeddings <model>', description).env('SKILLWAY_EMBEDDINGS');
}

/** The options of `openSkills` for a command that decides itself when to build vectors. */
export function onRequest({ embeddings }: EmbeddingsFlag): OpenOptions {
  return { embeddings: embeddings || true, buildVectors: 'on-request', onNotice: sayNotice };
}

export function sayNotice(message: string): void {
  showStatus('');
  say(oneLine(message));
}

/** Builds the vectors if that takes under `seconds`. If search stays by words, it says why and what to do. */
export async function embedIfQuick(skills: Skills, seconds = QUICK_BUILD_SECONDS): Promise<void> {
  await skills.embed({ within: seconds, onProgress: progressDisplay() }).finally(() => showStatus(''));
  const { by, why, error, embedded = 0, total = 0 } = skills.searchMode;
  if (why === 'off' || total === 0) return;
  const lacking = `${count(total - embedded, 'skill')} ${total - embedded === 1 ? 'has' : 'have'} no vectors yet.`;
  const advice = error ?? `${lacking} Run "skillway embed" on the same sources to build them.`;
  if (by === 'words') say(oneLine(`Searching by words only. ${advice}`));
  else if (embedded < total) say(oneLine(`Some skills are found by words only. ${advice}`));
}

/** Shows progress as a status line on a terminal, and otherwise prints a line now and then. */
export function progressDisplay(onEstimate?: (secondsLeft: number) => void): (progress: EmbedProgress) => void {
  let first: (EmbedProgress & { at: number }) | undefined;
  let shownAt = process.stderr.isTTY ? 0 : performance.now();
  return (progress) => {
    const { step, done, total } = progress;
    const now = performance.now();
    if (first?.step !== step) first = { ...progress, at: now };
    if (done >= total) return showStatus('');
    if (now - shownAt < (process.stderr.isTTY ? 100 : LINE_EVERY_MS)) return;
    shownAt = now;
    const isSteady = now - first.at > 3000 && done > first.done;
    const secondsLeft = ((total - done) * (now - first.at)) / (done - first.done) / 1000;
    if (isSteady && step === 'build') onEstimate?.(secondsLeft);
    const state =
      step === 'download'
        ? `Fetching the model: ${Math.floor(done / 1e6)} of ${Math.floor(total / 1e6)} MB`
        : `Building vectors: ${formatCount(done)} of ${count(total, 'skill')}`;
    (process.stderr.isTTY ? showStatus : say)(isSteady ? `${state}, about ${duration(secondsLeft)} left` : state);
  };
}

function duration(seconds: number): string {
  return seconds < 90 ? count(Math.ceil(seconds), 'second') : count(Math.round(seconds / 60), 'minute');
}
