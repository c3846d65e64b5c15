import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { scratch } from '../inputs.js';

/** The processes of one try, which share an empty folder as their home, cache and project. */
export class Cap {
  home = scratch();
  ms = 0;
  /** The highest peak of any of them, read every 5 ms. */
  megabytes = 0;
  stderr = '';
  #ending = new AbortController();
  ended = this.#ending.signal;
  #limits;
  #running = new Set();

  constructor(limits) {
    this.#limits = limits;
  }

  spawn(args, ...moreStdio) {
    const env = { PATH: process.env.PATH, HOME: this.home, NO_COLOR: '1' };
    const stdio = ['pipe', 'pipe', 'pipe', ...moreStdio];
    const child = spawn(process.execPath, args, { env, cwd: this.home, stdio, serialization: 'advanced' });
    child.stderr.on('data', (text) => (this.stderr += text));
    this.#running.add(child.on('exit', () => this.#running.delete(child)));
    return child;
  }

  async around(work) {
    const start = performance.now();
    const { seconds, megabytes } = this.#limits;
    let timer;
    const exceeded = new Promise((_, reject) => {
      timer = setInterval(() => {
        this.#measure();
        if (this.megabytes > megabytes) reject(new Error(`It took over ${megabytes} MB.`));
        if (performance.now() - start > seconds * 1000) reject(new Error(`It took over ${seconds} s.`));
      }, 5);
    });
    try {
      await Promise.race([work(), exceeded]);
    } finally {
      clearInterval(timer);
      this.#ending.abort();
      this.#measure();
      this.ms = performance.now() - start;
      await Promise.all(Array.from(this.#running, (child) => child.kill('SIGKILL') && once(child, 'exit')));
      rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
    }
  }

  #measure() {
    for (const { pid } of this.#running) {
      const [, kilobytes = 0] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'latin1')) ?? [];
      this.megabytes = Math.max(this.megabytes, kilobytes / 1024);
    }
  }
}
