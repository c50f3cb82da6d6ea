import { workerData } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import type { CheckpointerSetup } from './checkpointer.js';

const COPY_PAGES = 3000;
/** Well below the length at which a writer makes a checkpoint itself. */
const RESTART_PAGES = 6000;
const LOOK_EVERY_MS = 50;
/** Writers stand still while the log's restart waits for a reader. */
const RESTART_WAITS_MS = 200;

const { path, stopped } = workerData as CheckpointerSetup;
const database = new Sqlite(path, { fileMustExist: true, timeout: RESTART_WAITS_MS });

function checkpoint(mode: 'NOOP' | 'PASSIVE' | 'RESTART'): { log: number; checkpointed: number } {
  return (database.pragma(`wal_checkpoint(${mode})`) as [ReturnType<typeof checkpoint>])[0];
}

try {
  while (Atomics.wait(stopped, 0, 0, LOOK_EVERY_MS) === 'timed-out') {
    const { log, checkpointed } = checkpoint('NOOP');
    if (log - checkpointed < COPY_PAGES) continue;
    const copied = checkpoint('PASSIVE').checkpointed;
    // A long read, such as a backup, keeps a checkpoint from getting that far.
    if (copied < log || log < RESTART_PAGES) continue;
    // Catches up with what was written meanwhile, since the last step holds the writers up.
    checkpoint('PASSIVE');
    checkpoint('RESTART');
  }
} finally {
  database.close();
}
