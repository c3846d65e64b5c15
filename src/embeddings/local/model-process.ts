import type { ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import { constants, setPriority } from 'node:os';
import { SkillwayError } from '../../errors.ts';
import type { Embedder, TextRole } from '../embedder.ts';
import { describeSettings } from '../model-choice.ts';
import { DEFAULT_MODEL_BYTES } from './model-files.ts';
import { onEnd, programFile, startProgram } from './program.ts';
import type { LocalModel } from './read-model.ts';

/** The answer to one text. The first message to the process is the model; each later one is a text. */
export type ModelReply = { vector: Float32Array } | { error: string };

interface Running {
  child: ChildProcess;
  /** The process answers in the order in which it was asked. */
  waiting: ((reply: ModelReply | { lost: string }) => void)[];
  isLowPriority: boolean;
}

const IDLE_MS = 3 * 60_000;
const LONGEST_ANSWER_MS = 2 * 60_000;
/** The speed of the default model, on one core. */
const CHARACTERS_A_SECOND = { webAssembly: 13_000, native: 80_000 };

/** Whether the user has installed `onnxruntime-node` where the model's process will find it. */
export function hasNativeRuntime(): boolean {
  try {
    return Boolean(createRequire(programFile('run-model')).resolve('onnxruntime-node'));
  } catch {
    return false;
  }
}

/** Runs a model in a child process, since only the end of a process gives back all of ONNX Runtime's memory. */
export class ModelProcess implements Embedder {
  readonly id: string;
  readonly settings: string;
  /** A quantized model scales its numbers over a whole batch, so a text's vector would depend on its neighbours. */
  readonly batchSize = 1;
  readonly #model: LocalModel;
  readonly #charactersASecond: number;
  readonly #onClose: (() => Promise<void>) | undefined;
  #running: Running | undefined;
  #timer: NodeJS.Timeout | undefined;
  #wantsLowPriority = false;
  #isClosed = false;

  constructor(model: LocalModel, onClose?: () => Promise<void>) {
    this.#onClose = onClose;
    this.id = model.id;
    this.settings = describeSettings(model);
    this.#model = model;
    const speed = CHARACTERS_A_SECOND[hasNativeRuntime() ? 'native' : 'webAssembly'];
    this.#charactersASecond = (speed * DEFAULT_MODEL_BYTES) / model.weightsBytes;
  }

  async embed(texts: readonly string[], role: TextRole): Promise<Float32Array[]> {
    const prefix = role === 'request' ? this.#model.query : this.#model.passage;
    return Promise.all(texts.map((text) => this.#embedOne(prefix + text)));
  }

  secondsFor(text: string): number {
    return 0.0005 + text.length / this.#charactersASecond;
  }

  warm(): void {
    this.#start();
    this.#watch();
  }

  lowerPriority(): () => void {
    this.#wantsLowPriority = true;
    return () => {
      this.#wantsLowPriority = false;
      // A process cannot raise its priority again, so stop it. The next request starts a new one.
      if (this.#running?.isLowPriority) this.#stop();
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#stop();
    await this.#onClose?.();
  }

  /** A process that is lost, as when the system reclaims memory, is replaced once. */
  async #embedOne(text: string): Promise<Float32Array> {
    let reply = await this.#ask(text);
    if ('lost' in reply) reply = await this.#ask(text);
    if ('vector' in reply) return reply.vector;
    const reason = 'lost' in reply ? `${reply.lost}.` : reply.error;
    throw new SkillwayError('embedding-failed', `The embedding model in ${this.#model.folder} failed: ${reason}`);
  }

  #ask(text: string): Promise<ModelReply | { lost: string }> {
    return new Promise((resolve) => {
      if (this.#isClosed) return resolve({ lost: 'it has been closed' });
      const running = this.#start();
      if (this.#wantsLowPriority && !running.isLowPriority && running.child.pid) {
        running.isLowPriority = true;
        try {
          // At the very lowest priority, a build would hardly advance on a busy machine.
          setPriority(running.child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
        } catch {
          // The process has just ended, or a sandbox forbids this. The build goes on either way.
        }
      }
      if (running.waiting.push(resolve) === 1) this.#watch();
      running.child.send(text);
    });
  }

  #start(): Running {
    if (this.#running) return this.#running;
    const running: Running = { child: startProgram('run-model'), waiting: [], isLowPriority: false };
    running.child.on('message', (reply: ModelReply) => {
      running.waiting.shift()?.(reply);
      this.#watch();
    });
    onEnd(running.child, (lost) => {
      if (this.#running === running) this.#stop();
      for (const answer of running.waiting.splice(0)) answer({ lost });
    });
    running.child.send(this.#model);
    return (this.#running = running);
  }

  /** Ends a process that has long been idle, or that hangs. */
  #watch(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#stop(), this.#running?.waiting.length ? LONGEST_ANSWER_MS : IDLE_MS).unref();
  }

  #stop(): void {
    clearTimeout(this.#timer);
    this.#running?.child.kill('SIGKILL');
    this.#running = undefined;
  }
}
