import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { GreppableError } from '../../model/errors.js';
import { DirectoryTarget } from '../../publish/directory.js';
import type { Run } from '../run.js';
import { type Assignment, type Job, type Message, type Outcome, plainConfig } from './job.js';

/** Whether another thread can open the same state and tree, and has a core to run on. A rehearsal's cannot. */
export function hasSecondThread({ store, target }: Run): boolean {
  return store.db.shareable && target instanceof DirectoryTarget && availableParallelism() > 1;
}

function errorOf({ name, message, code, stack }: Extract<Message, { type: 'failed' }>): Error {
  const error = name === 'GreppableError' ? new GreppableError(message) : new Error(message);
  return Object.assign(error, { name, code, stack });
}

/** Does a job in a thread with its own connection to the state. Settles only once that connection is closed. */
export function inSecondThread(run: Run, job: Job): Promise<Outcome> {
  const { settings, inputFolders, adopting, signal } = run;
  signal.throwIfAborted();
  const assignment: Assignment = {
    job,
    config: plainConfig(run.config),
    prepared: { settings, inputFolders, adopting },
    analyserId: run.analyser?.id,
  };
  const file = createRequire(import.meta.url).resolve('#dist/src/sync/threads/worker.js');
  // Flags of the program that embeds greppable, such as --input-type, can keep a worker from starting.
  const worker = new Worker(file, { workerData: assignment, execArgv: [] });
  const stop = (): void => worker.postMessage('stop');
  signal.addEventListener('abort', stop);

  return new Promise((resolve, reject) => {
    let outcome: Outcome | undefined;
    let failure: unknown = new Error('The second thread ended before its work was done.');
    worker.on('message', (message: Message) => {
      if (message.type === 'warning') run.warn(message.message);
      else if (message.type === 'progress') run.progress(message.step, message.done, message.total);
      else if (message.type === 'done') outcome = message.outcome;
      else failure = errorOf(message);
    });
    worker.on('error', (error) => {
      failure = error;
    });
    worker.on('exit', () => {
      signal.removeEventListener('abort', stop);
      if (!outcome) return reject(signal.aborted ? signal.reason : failure);
      run.report.files.written += outcome.written;
      resolve(outcome);
    });
  });
}
