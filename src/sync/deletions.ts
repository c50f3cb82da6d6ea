import { GreppableError } from '../model/errors.js';
import { parseKey } from '../model/keys.js';
import type { Store } from '../store/store.js';
import type { DoomedRow, RecordRow } from '../store/tables.js';
import { type Change, liveVersion, noteChanges } from './changes.js';
import { isOlder } from './merge.js';
import type { Run } from './run.js';

const ALWAYS_ALLOWED = 10;

export class TooManyDeletions extends GreppableError {}

/** Replaces records by tombstones, and gives the number that were live. */
export async function bury(run: Run, store: Store, source: string, named: readonly DoomedRow[]): Promise<number> {
  // A transcript carries no privacy flag of its own, so it shares its call's fate, whenever it arrives.
  const transcripts = named.flatMap((row) =>
    row.key.startsWith('call:') ? [{ ...row, key: row.key.replace('call:', 'transcript:') }] : [],
  );
  const doomed = [...new Map([...transcripts, ...named].map((row) => [row.key, row])).values()];
  const rows = await store.records.rows(doomed.map(({ key }) => key));
  const tombstones: RecordRow[] = [];
  const changes: Change[] = [];
  for (const { key, version, state } of doomed) {
    const row = rows.get(key);
    if (isOlder(version, row?.version)) continue;
    const before = liveVersion(row);
    if (before) changes.push({ key, before, after: undefined });
    const blank = { scope: '', whole: null, at: '', active: null, data: '' };
    tombstones.push({
      key,
      source,
      kind: parseKey(key).kind,
      version: version ?? row?.version ?? null,
      state,
      ...blank,
    });
  }
  await store.records.put(tombstones);
  await noteChanges(run, store, source, changes);
  return changes.length;
}

/** Carries out a source's waiting deletions, unless they are so many that a mistake is likelier. */
export async function settleDeletions(run: Run, source: string, allowDeletes: boolean): Promise<number> {
  const { deletions, records } = run.store;
  await deletions.spareSeen(source);
  await deletions.forgetSeen(source);
  const doomed = await deletions.count(source);
  if (doomed > ALWAYS_ALLOWED && !allowDeletes) {
    const { count } = await records.census(source);
    if (doomed * 2 > count) {
      throw new TooManyDeletions(
        `this would remove ${doomed} of its ${count} records, so none was removed. A partial export or a lost permission looks the same; if they are really gone, sync again with --allow-deletes.`,
      );
    }
  }
  let removed = 0;
  for (let rows = await deletions.next(source); rows.length > 0; rows = await deletions.next(source)) {
    removed += await run.store.transaction(async (store) => {
      await store.deletions.done(rows.map(({ key }) => key));
      return bury(run, store, source, rows);
    });
  }
  return removed;
}
