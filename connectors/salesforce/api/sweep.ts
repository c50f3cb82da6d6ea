import type { Batch } from '../../../src/model/connector.js';
import { boundOf, refsOf, stampOf } from './changes.js';
import type { Described, Loader } from './loader.js';
import { select } from './queries.js';

/**
 * Lists every id of an object. What is not listed was deleted for good; what is listed but not stored, or stored
 * older, never passed the cursor, as when a record is newly shared with the user.
 */
export async function* listAll(loader: Loader, described: Described): AsyncIterable<Batch> {
  const { object, plan } = described;
  const { context, client } = loader;
  const fields = ['Id', plan.stamp, ...['IsDeleted', 'IsPrivate'].filter((flag) => plan.lists[0]?.includes(flag))];
  const bound = Date.parse(boundOf(object, context.since) ?? '');
  const missed: string[] = [];

  for await (const page of client.pages(object.name, select(object.name, fields))) {
    const live = page.records.filter((record) => !record.IsDeleted && !record.IsPrivate);
    const versions = new Map<string, number>();
    for (const kind of object.kinds) {
      const stored = await context.stored.get(
        kind,
        live.map((record) => record.Id),
      );
      for (const [id, { version }] of stored) versions.set(id, Date.parse(version ?? ''));
    }
    for (const record of live) {
      const [stamp, version] = [stampOf(record, plan.stamp), versions.get(record.Id)];
      if (version === undefined ? !(stamp < bound) : version < stamp) missed.push(record.Id);
    }
    yield { present: refsOf(object, live) };
  }
  yield* loader.loadIds(described, missed);
}
