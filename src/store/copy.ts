import { sql } from './kysely.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

type Table = keyof Tables;

const BYTES_A_BATCH = 8_000_000;

const sizeOf = (row: object): number =>
  Object.values(row).reduce((sum: number, value) => sum + ((value as { length?: number } | null)?.length ?? 8), 0);

async function tablesOf({ db }: Store): Promise<Table[]> {
  const { rows } = await sql<{ name: Table }>`
    select name from sqlite_schema where type = 'table' and name <> 'format' and name not like 'sqlite%'
    order by name`.execute(db.query);
  return rows.map(({ name }) => name);
}

async function copyTable(from: Store, to: Store, table: Table): Promise<number> {
  let batch: Tables[Table][] = [];
  let [bytes, count] = [0, 0];
  for await (const row of from.db.query.selectFrom(table).selectAll().stream()) {
    batch.push(row as Tables[Table]);
    bytes += sizeOf(row);
    count++;
    if (bytes < BYTES_A_BATCH) continue;
    await to.db.insert(table, batch);
    [batch, bytes] = [[], 0];
  }
  await to.db.insert(table, batch);
  return count;
}

/**
 * Copies an SQLite store into an empty one, all or nothing, and gives the number of rows. `before` runs once the
 * other is known to be empty; if it is not, the result is `null`.
 */
export async function copyStore(from: Store, to: Store, before: () => Promise<void>): Promise<number | null> {
  const tables = await tablesOf(from);
  for (const table of tables) {
    if (await to.db.query.selectFrom(table).select(sql`1`.as('found')).limit(1).executeTakeFirst()) return null;
  }
  await before();
  return to.transaction(async (store) => {
    let count = 0;
    for (const table of tables) count += await copyTable(from, store, table);
    return count;
  });
}
