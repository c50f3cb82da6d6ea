import type { Selection } from '../model/connector.js';
import type { Db } from './db.js';
import { sql } from './kysely.js';
import { selected } from './records.js';
import { type DoomedRow, RecordState } from './tables.js';

/** Deletions wait here until their pull ends, so that too many can be refused before any takes effect. */
export class Deletions {
  constructor(private readonly db: Db) {}

  doom(rows: readonly DoomedRow[]): Promise<void> {
    return this.db.upsert('doomed', ['key'], [...new Map(rows.map((row) => [row.key, row])).values()]);
  }

  markSeen(source: string, keys: readonly string[]): Promise<void> {
    return this.db.insert(
      'seen',
      keys.map((key) => ({ source, key })),
    );
  }

  async forgetSeen(source: string): Promise<void> {
    await this.db.query.deleteFrom('seen').where('source', '=', source).execute();
  }

  async doomUnseen(source: string, selection: Selection): Promise<void> {
    await sql`
      insert into doomed (key, source, version, state)
      select key, source, version, ${sql.lit(RecordState.vanished)} from records
      where ${selected(source, selection)}
        and not exists (select 1 from seen where seen.source = ${source} and seen.key = records.key)
      on conflict do nothing`.execute(this.db.query);
  }

  /** Drops inferred deletions of records that turned up in a later listing, such as a comment that moved. */
  async spareSeen(source: string): Promise<void> {
    await sql`
      delete from doomed where source = ${source} and state = ${RecordState.vanished}
        and exists (select 1 from seen where seen.source = ${source} and seen.key = doomed.key)`.execute(this.db.query);
  }

  /** How many live records are waiting, or would go with their call: all, or those that are to get one state. */
  async count(source: string, state?: RecordState): Promise<number> {
    const waiting = sql`source = ${source} ${state === undefined ? sql`` : sql`and state = ${state}`}`;
    const { rows } = await sql<{ count: number }>`
      select count(*) as count from records where state = ${RecordState.live} and key in (
        select key from doomed where ${waiting}
        union select 'transcript' || substr(key, 5) from doomed where ${waiting} and key like 'call:%')`.execute(
      this.db.query,
    );
    return Number(rows[0]?.count);
  }

  next(source: string): Promise<DoomedRow[]> {
    return this.db.query.selectFrom('doomed').selectAll().where('source', '=', source).limit(1000).execute();
  }

  async done(keys: readonly string[]): Promise<void> {
    await this.db.query.deleteFrom('doomed').where(this.db.oneOf('key', keys)).execute();
  }

  async spareAll(source: string): Promise<void> {
    await this.db.query.deleteFrom('doomed').where('source', '=', source).execute();
  }
}
