import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Entries } from '../../store/entries.js';
import type { Store } from '../../store/store.js';
import { isInput } from '../../sync/files/publish.js';
import type { Run } from '../../sync/run.js';
import { erasedFrom } from './erase.js';
import { addForgotten } from './forgotten-file.js';
import { FORGOTTEN, storedMarks } from './marks.js';
import { namingAny } from './mentions.js';

/** What `forget` has to remove outside the store. It is saved with the erasure, so any later run can finish it. */
export interface Cleanup {
  /** Folders of the tree that go whole, whoever wrote in them. */
  folders: string[];
  /** A saved analysis or trace that holds one of these goes too. */
  names: string[];
  traces: string;
}

export const cleanups = (store: Store): Entries<Cleanup> => store.entries('cleanups');

const SAVED_ANALYSIS = /^(?:documents|sales\/[^/]+)\/analysis\//;

/** The files of the tree that greppable does not manage, and the traces, that a cleanup removes. */
export async function filesToRemove(run: Run, cleanup: Cleanup): Promise<{ saved: string[]; traces: string[] }> {
  const { target, store } = run;
  const names = namingAny(cleanup.names);
  const inFolders = new Set<string>();
  for (const folder of cleanup.folders) for (const path of await target.list(folder)) inFolders.add(path);
  const analyses = [...(await target.list('sales')), ...(await target.list('documents/analysis'))];
  const paths = [...new Set([...inFolders, ...analyses.filter((path) => SAVED_ANALYSIS.test(path))])];
  const managed = await store.manifest.at(paths);
  const stamps = await target.stamps(paths);

  const saved: string[] = [];
  for (const [index, path] of paths.entries()) {
    const row = managed.get(path);
    if (isInput(run, path) || (row && !row.theirs && row.stamp === stamps[index])) continue;
    if (inFolders.has(path) || names(`${path}\n${Buffer.from((await target.read(path)) ?? []).toString()}`))
      saved.push(path);
  }
  const traces = (existsSync(cleanup.traces) ? readdirSync(cleanup.traces) : [])
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(cleanup.traces, name))
    .filter((path) => names(readFileSync(path, 'utf8')));
  return { saved, traces };
}

/** Does what a `forget` still has to do outside the store, whether it is this run or one that was killed. */
export async function finishForgetting(run: Run): Promise<void> {
  if (run.report.dryRun) return;
  for (const [id, cleanup] of await cleanups(run.store).all()) {
    const marks = [...(await storedMarks(run.store).all())].filter(([, origin]) => origin === FORGOTTEN);
    addForgotten(
      run.config,
      marks.map(([mark]) => mark),
    );
    const { saved, traces } = await filesToRemove(run, cleanup);
    await run.target.remove(saved);
    for (const path of traces) rmSync(path, { force: true });
    await erasedFrom(run.store).set('', true);
    await cleanups(run.store).remove([id]);
  }
}
