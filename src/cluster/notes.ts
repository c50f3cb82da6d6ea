import type { Entries } from '../store/entries.js';
import type { Store } from '../store/store.js';
import type { SyncReport } from '../sync/report.js';
import type { Job, Work } from './contract.js';

// What steps hand to each other goes through the state, because it may name customers and so must stay out of Temporal.

export interface Outcome {
  at: number;
  report?: SyncReport;
  failure?: string;
}

/** How long an outcome waits for a command that may have been killed. */
const OUTCOME_KEPT_MS = 3_600_000;

export const batches = (store: Store): Entries<string[]> => store.entries('cluster-batches');

export const batchKey = ({ source = '' }: Work, batch: number): string => `${source}/${batch}`;

export const stepReports = (store: Store): Entries<SyncReport> => store.entries('cluster-reports');

/** By job, until the command that waits for it has taken it. */
export const outcomes = (store: Store): Entries<Outcome> => store.entries('cluster-outcomes');

/** Adds what the job's earlier steps reported. False when the job has finished already, and its notes are gone. */
export async function gatherReports(store: Store, job: Job, report: SyncReport): Promise<boolean> {
  const earlier = [...(await stepReports(store).all()).values()];
  const sources = earlier.flatMap((step) => step.sources);
  report.sources = job.sources.flatMap((name) => sources.find((source) => source.name === name) ?? []);
  report.warnings = [...new Set([...earlier.flatMap((step) => step.warnings), ...report.warnings])];
  for (const { files } of earlier) {
    report.files.written += files.written;
    report.files.removed += files.removed;
  }
  return earlier.length > 0;
}

export async function clearNotes(store: Store): Promise<void> {
  for (const notes of [batches(store), stepReports(store)]) await notes.remove([...(await notes.all()).keys()]);
  const unclaimed = [...(await outcomes(store).all())].filter(([, { at }]) => at < Date.now() - OUTCOME_KEPT_MS);
  await outcomes(store).remove(unclaimed.map(([id]) => id));
}
