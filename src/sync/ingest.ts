import { z } from 'zod';
import { term } from '../link/facts.js';
import type { Batch, Skipped } from '../model/connector.js';
import { keyOf } from '../model/keys.js';
import { SourceRecord } from '../model/records.js';
import { Gate } from '../privacy/exclude/admit.js';
import { recordRow } from '../store/records.js';
import type { Store } from '../store/store.js';
import { RecordState } from '../store/tables.js';
import { type Change, liveVersion, noteChanges, type Version } from './changes.js';
import { moveCursors } from './cursors.js';
import { countArrivals } from './deletion-guard.js';
import { mergeRecords, revives } from './merge.js';
import type { Run } from './run.js';

export interface Ingested {
  changed: number;
  unchanged: number;
  skipped: Skipped[];
}

function longestText(value: unknown): number {
  if (typeof value === 'string') return value.length;
  return value instanceof Object
    ? Object.values(value).reduce<number>((most, item) => Math.max(most, longestText(item)), 0)
    : 0;
}

/** Compiling a kind's schema takes as long as checking a few hundred records, and then more than halves each check. */
const COMPILE_AFTER = 300;

const checkers = new Map<string, { schema: z.ZodType<SourceRecord>; checks: number }>(
  SourceRecord.options.map((schema) => [schema.shape.kind.value, { schema, checks: 0 }]),
);

function parseCandidate(candidate: SourceRecord): z.ZodSafeParseResult<SourceRecord> {
  const checker = checkers.get(candidate?.kind);
  if (checker && ++checker.checks === COMPILE_AFTER) checker.schema = z.compile(checker.schema);
  return (checker?.schema ?? SourceRecord).safeParse(candidate);
}

function refusal(candidate: SourceRecord, reason: string): Skipped {
  return { item: `${candidate?.kind} ${String(candidate?.id).slice(0, 200)}`, reason };
}

/** A valid record with its row, or why it is refused. */
function validate(run: Run, source: string, candidate: SourceRecord): Version | Skipped {
  const parsed = parseCandidate(candidate);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    return refusal(
      candidate,
      `its ${issue?.path.join('.')} is not usable (${issue?.message}). Correct it in the source.`,
    );
  }
  const record = parsed.data;
  if (/[\p{Cc}\p{Cs}]/u.test(record.id)) return refusal(record, 'its id or name holds control characters. Rename it.');
  const data = JSON.stringify(record);
  const limit = run.config.limits.fieldCharacters;
  if (data.length > limit && longestText(record) > limit) {
    return refusal(record, `one of its values is over limits.fieldCharacters (${limit}). Raise that key to keep it.`);
  }
  return versionOf(source, record, data);
}

const versionOf = (source: string, record: SourceRecord, data = JSON.stringify(record)): Version => ({
  record,
  row: recordRow(source, record, data),
});

async function storeRecords(
  run: Run,
  store: Store,
  source: string,
  incoming: readonly Version[],
  current: boolean,
): Promise<Ingested> {
  const result: Ingested = { changed: 0, unchanged: 0, skipped: [] };
  const rows = await store.records.rows(incoming.map(({ row }) => row.key));
  const changes = new Map<string, Change & { after: Version }>();

  for (const version of incoming) {
    const { key } = version.row;
    const earlier = changes.get(key);
    const row = earlier?.after.row ?? rows.get(key);
    if (row && row.state !== RecordState.live && !revives(row, version.record, current)) {
      const item = `${version.record.kind} ${version.record.id}`;
      result.skipped.push({ item, reason: 'it was deleted or made private, and this copy is no newer', byRule: true });
      continue;
    }
    if (row?.data === version.row.data) {
      result.unchanged++;
      continue;
    }
    const stored = liveVersion(row);
    const after = stored ? versionOf(source, mergeRecords(stored.record, version.record)) : version;
    if (after.row.data === row?.data) {
      result.unchanged++;
      continue;
    }
    result.changed++;
    changes.set(key, { key, before: earlier ? earlier.before : stored, after });
  }

  const changed = [...changes.values()];
  await store.records.put(changed.map(({ after }) => after.row));
  await noteChanges(run, store, source, changed);
  await countArrivals(store, source, changed.filter(({ before }) => !before).length);
  return result;
}

/** Commits a batch: its records, the work they cause and its cursors, all or nothing. */
export function ingest(run: Run, source: string, batch: Batch, current: boolean): Promise<Ingested> {
  const skipped: Skipped[] = [];
  const valid: Version[] = [];
  for (const candidate of batch.records ?? []) {
    const checked = validate(run, source, candidate);
    if ('reason' in checked) skipped.push(checked);
    else valid.push(checked);
  }

  return run.store.transaction(async (store) => {
    const gate = await Gate.open(run, store);
    const admitted = await gate?.admit(
      source,
      valid.map(({ record }) => record),
    );
    const incoming = admitted?.map((record) => versionOf(source, record)) ?? valid;
    const count = valid.length - incoming.length;
    // Naming them would put into logs what is kept out of the tree.
    if (count > 0)
      skipped.push({ item: 'some records', reason: 'they are excluded or forgotten', byRule: true, count });
    const result = await storeRecords(run, store, source, incoming, current);

    // After the records, whose changes may have released an original that another file now has.
    const blobs = batch.blobs ?? [];
    const users = await store.facts.values(blobs.map(({ digest }) => term('blob', digest)));
    await store.blobs.add(blobs.filter(({ digest }) => users.get(term('blob', digest))?.length));
    await store.queue.fire(users.keys());

    await store.deletions.doom(
      (batch.deleted ?? [])
        .filter((ref) => !gate?.bars(keyOf(source, ref)))
        .map((ref) => ({
          key: keyOf(source, ref),
          source,
          version: ref.version ?? null,
          state: RecordState.deleted,
        })),
    );
    await store.deletions.markSeen(source, batch.present?.map((ref) => keyOf(source, ref)) ?? []);
    for (const selection of batch.complete ?? []) await store.deletions.doomUnseen(source, selection);

    await moveCursors(store, source, batch.cursors ?? {});
    return { ...result, skipped: [...skipped, ...result.skipped] };
  });
}
