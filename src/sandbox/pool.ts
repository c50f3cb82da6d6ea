import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { Job, JobResult } from './job.js';

/*
 * Commands run on worker threads because just-bash checks its deadline only between statements: a loop inside `awk`
 * would block the host for good. A thread can be ended, and has a heap of its own to run out of.
 */

const MOST_THREADS = 4;
const HEAP_MEGABYTES = 1024;

const idle = new Set<Worker>();
const waiting: (() => void)[] = [];
let running = 0;

async function startWorker(): Promise<Worker> {
  const worker = new Worker(createRequire(import.meta.url).resolve('#dist/src/sandbox/worker.js'), {
    env: {},
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES },
  });
  worker.on('error', () => idle.delete(worker));
  await once(worker, 'message');
  return worker;
}

async function runOnWorker(job: Job, seconds: number, stop: AbortSignal | undefined): Promise<JobResult | 'timeout'> {
  const [rested] = idle;
  if (rested) idle.delete(rested);
  const worker = rested ?? (await startWorker());
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), seconds * 1000);
  try {
    worker.postMessage(job);
    const [result] = await once(worker, 'message', { signal: AbortSignal.any([timeout.signal, stop ?? []].flat()) });
    worker.unref();
    idle.add(worker);
    return result;
  } catch (error) {
    await worker.terminate();
    stop?.throwIfAborted();
    if (timeout.signal.aborted) return 'timeout';
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** Runs a job when a thread is free. Its time starts then. Idle threads do not keep the process alive. */
export async function runJob(job: Job, seconds: number, stop?: AbortSignal): Promise<JobResult | 'timeout'> {
  if (running < MOST_THREADS) running++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    stop?.throwIfAborted();
    return await runOnWorker(job, seconds, stop);
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}
