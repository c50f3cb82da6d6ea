import type { Stage } from '../../store/queue.js';
import { breathe, drain, type Run } from '../run.js';
import { withTunedEngine } from './engine.js';
import { type Batches, isBuiltIn } from './job.js';
import { hasSecondThread, inSecondThread } from './second-thread.js';

/** Does some tasks of a stage and marks them done. */
export type Work = (tasks: string[]) => Promise<void>;

export interface Sharing {
  size: number;
  step: string;
  /** With fewer tasks, starting a thread costs more than it saves. */
  shareFrom: number;
}

/**
 * Works on batches until none is left. The threads start at opposite ends of the queue, which is sorted by type, so
 * that each compiles the code for only some types. When one thread fails, the other claims no more.
 */
export async function claimBatches(
  run: Run,
  { stage, size, starts, claimed }: Batches,
  from: 'front' | 'back',
  work: Work,
  onBatch?: (claimed: number) => void,
): Promise<void> {
  try {
    for (const start of from === 'front' ? starts : starts.toReversed()) {
      const count = Atomics.add(claimed, 0, 1) + 1;
      if (count > starts.length) return;
      await work(await run.store.queue.next(stage, size, start));
      onBatch?.(count);
      await breathe(run);
    }
  } finally {
    Atomics.store(claimed, 0, starts.length);
  }
}

async function cutQueue({ store }: Run, stage: Stage, size: number): Promise<Batches> {
  const starts: string[] = [];
  for (let start: string | undefined = ''; start !== undefined; start = await store.queue.ahead(stage, size, start)) {
    starts.push(start);
  }
  return { stage, size, starts, claimed: new Int32Array(new SharedArrayBuffer(4)) };
}

async function drainOnTwoCores(
  run: Run,
  stage: Stage,
  { size, step }: Sharing,
  total: number,
  work: Work,
): Promise<void> {
  const batches = await cutQueue(run, stage, size);
  const results = await Promise.allSettled([
    inSecondThread(run, { batches }),
    claimBatches(run, batches, 'front', work, (claimed) => run.progress(step, Math.min(claimed * size, total), total)),
  ]);
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  run.progress(step, total, total);
}

/** `drain`, on two cores where that pays, for a stage whose batches are independent and add nothing to that stage. */
export async function drainShared(run: Run, stage: Stage, sharing: Sharing, work: Work): Promise<void> {
  const total = await run.store.queue.size(stage);
  if (total === 0) return;
  const shared = total >= sharing.shareFrom && hasSecondThread(run) && run.config.layouts.every(isBuiltIn);
  await withTunedEngine(() =>
    shared ? drainOnTwoCores(run, stage, sharing, total, work) : drain(run, stage, sharing, work),
  );
}
