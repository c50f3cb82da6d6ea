import { randomUUID } from 'node:crypto';
import { defaultTraceFolder } from '../agent/trace/writer.js';
import type { Config } from '../config/load.js';
import { withStoredRun } from '../inspect/stored.js';
import { UsageError } from '../model/errors.js';
import type { Kind } from '../model/records.js';
import { Email } from '../privacy/config.js';
import { cleanups, filesToRemove } from '../privacy/exclude/cleanup.js';
import { forgottenFile } from '../privacy/exclude/forgotten-file.js';
import { Marks } from '../privacy/exclude/marks.js';
import { namingAny } from '../privacy/exclude/mentions.js';
import { eraseExcluded } from '../privacy/exclude/sweep.js';
import type { Store } from '../store/store.js';
import { linkChanged } from '../sync/link-step.js';
import type { Run, RunOptions } from '../sync/run.js';
import { runHistory, sourceStatuses } from '../sync/status.js';
import { prepare, updateTree } from '../sync/steps.js';
import { markCustomer, markPerson } from './seeds.js';
import { Tally } from './tally.js';

export type Subject = { email: string } | { customer: string };

export interface ForgetReport {
  subject: string;
  /** Nothing was changed: the report says what would be. */
  preview: boolean;
  erased: Partial<Record<Kind, number>>;
  /** Other people's records from which words or mentions were taken. */
  rewritten: number;
  customers: string[];
  /** Files that greppable did not write. */
  savedFiles: string[];
  traces: number;
  hashes: string;
  unreachable: string[];
  warnings: string[];
}

function unreachable({ config, store }: Run, subject: Subject, documents: ReadonlySet<string>): string[] {
  const inputs = config.sources.flatMap(({ name, input }) => (input ? [`the input of ${name}: ${input}`] : []));
  return [
    'the source systems themselves',
    ...inputs,
    ...Array.from(documents, (id) => `the original of ${id} in its input folder`),
    'exports that were imported with --from',
    'packs, copies and backups of the tree or the state, and running sandboxes',
    'traces saved elsewhere with --traces, and whatever was sent to a model',
    ...(store.db.engine === 'sqlite' ? [] : ["the database server's dead rows and logs: run VACUUM FULL there"]),
    'email' in subject
      ? 'text that means them without their address or full name, and their other addresses'
      : "mentions of the customer in other customers' or unassigned records",
  ];
}

/** Errors and warnings quote records and file names. */
async function dropMessages(store: Store, names: (text: string) => boolean): Promise<void> {
  for (const entries of [runHistory(store), store.entries('exports'), store.entries('moved-analyses')]) {
    const naming = [...(await entries.all())].filter((entry) => names(JSON.stringify(entry)));
    await entries.remove(naming.map(([key]) => key));
  }
  for (const [source, { lastError, ...status }] of await sourceStatuses(store).all()) {
    if (!lastError || !names(lastError.message)) continue;
    await sourceStatuses(store).set(source, { ...status, lastError: { ...lastError, message: 'It has been erased.' } });
  }
}

/** A watch outlives the address or the record that set it. Whatever still needs one sets it again. */
async function dropWatches({ queue }: Store, names: (text: string) => boolean): Promise<void> {
  for await (const page of queue.watched()) await queue.fire(page.map(({ term }) => term).filter(names));
}

/** One transaction: the records go together with saving the marks that keep them out and the cleanup still due. */
async function eraseFromStore(run: Run, subject: Subject, preview: boolean): Promise<ForgetReport> {
  const { store, config } = run;
  // After a sync that was killed, some things have no link yet.
  await eraseExcluded(run);
  await linkChanged(run);

  const marks = await Marks.load(run, store);
  const seed = await ('email' in subject
    ? markPerson(run, marks, subject.email)
    : markCustomer(run, marks, subject.customer));
  await marks.save(store);
  const tally = new Tally(store, seed);
  await eraseExcluded(run, tally.witness);

  const cleanup = tally.cleanup(defaultTraceFolder(config.output));
  await cleanups(store).set(randomUUID(), cleanup);
  const names = namingAny(cleanup.names);
  await dropMessages(store, names);
  await dropWatches(store, names);
  const { saved, traces } = await filesToRemove(run, cleanup);
  return {
    subject: seed.label,
    preview,
    erased: tally.erased,
    rewritten: tally.rewritten.size,
    customers: [...tally.customers].sort(),
    savedFiles: saved,
    traces: traces.length,
    hashes: forgottenFile(config),
    unreachable: unreachable(run, subject, tally.documents),
    warnings: run.report.warnings,
  };
}

function checked(subject: Subject): Subject {
  if (!('email' in subject)) return { customer: subject.customer.trim() };
  const { data: email } = Email.safeParse(subject.email);
  if (!email) throw new UsageError(`"${subject.email}" is not one email address.`);
  return { email };
}

/** Erases a person or a customer for good. If it is killed after its one transaction, any later run finishes it. */
export function forget(
  config: Config,
  given: Subject,
  options: RunOptions & { preview?: boolean } = {},
): Promise<ForgetReport> {
  const subject = checked(given);
  return withStoredRun(config, { ...options, lockAs: 'greppable forget' }, async (run) => {
    if (options.preview) return run.store.rehearse((store) => eraseFromStore({ ...run, store }, subject, true));
    const report = await run.store.transaction((store) => eraseFromStore({ ...run, store }, subject, false));
    await prepare(run);
    await updateTree(run);
    return report;
  });
}
