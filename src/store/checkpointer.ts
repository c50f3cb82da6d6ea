import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';

export interface CheckpointerSetup {
  path: string;
  /** Shared: set to 1 to end the thread. */
  stopped: Int32Array;
}

/**
 * Starts a thread that moves SQLite's log into the state file, so that no working thread waits for the disk. Gives the
 * function that ends it.
 */
export function startCheckpointer(path: string): () => Promise<void> {
  const setup: CheckpointerSetup = { path, stopped: new Int32Array(new SharedArrayBuffer(4)) };
  const file = createRequire(import.meta.url).resolve('#dist/src/store/checkpoint-worker.js');
  const worker = new Worker(file, { workerData: setup, execArgv: [] });
  // Without it the writers make their own checkpoints, and so meet and report the same fault.
  const ended = once(worker, 'exit').catch(() => {});
  return async () => {
    Atomics.store(setup.stopped, 0, 1);
    Atomics.notify(setup.stopped, 0);
    await ended;
  };
}
