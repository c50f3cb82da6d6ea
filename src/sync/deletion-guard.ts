import type { SourceSettings } from '../config/load.js';
import { GreppableError } from '../model/errors.js';
import type { Entries } from '../store/entries.js';
import type { Store } from '../store/store.js';
import { RecordState } from '../store/tables.js';

const ALWAYS_ALLOWED = 10;

export class TooManyDeletions extends GreppableError {}

/** How many records each source has gained since a pull of it last ended without an error. */
export const arrivals = (store: Store): Entries<number> => store.entries('arrivals');

export async function countArrivals(store: Store, source: string, count: number): Promise<void> {
  if (count > 0) await arrivals(store).set(source, ((await arrivals(store).get(source)) ?? 0) + count);
}

const isMost = (removed: number, total: number): boolean => removed > ALWAYS_ALLOWED && removed * 2 > total;

function refusal(what: string, lookalike: string): TooManyDeletions {
  return new TooManyDeletions(
    `this would remove ${what}, so none was removed. ${lookalike} looks the same; if they are really gone, sync again with --allow-deletes.`,
  );
}

/** Why a source's waiting deletions are so many that a mistake is likelier, if they are. */
export async function objection(store: Store, source: SourceSettings): Promise<TooManyDeletions | undefined> {
  const { name, connector } = source;
  const doomed = await store.deletions.count(name);
  if (doomed <= ALWAYS_ALLOWED) return undefined;
  const { count } = await store.records.census(name);
  if (isMost(doomed, count))
    return refusal(`${doomed} of its ${count} records`, 'A partial export or a lost permission');
  // A file's id is its path, so moving a folder rightly replaces all of them.
  if (connector.readsFolder) return undefined;
  const earlier = count - ((await arrivals(store).get(name)) ?? 0);
  const vanished = await store.deletions.count(name, RecordState.vanished);
  if (!isMost(Math.min(earlier, vanished), earlier)) return undefined;
  const what = `${vanished} records, and it had ${earlier} before the latest ones arrived`;
  return refusal(what, "Another org's or a sandbox's data");
}
