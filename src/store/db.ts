import type { Expression, Kysely, SqlBool } from 'kysely';
import { CompiledQuery, sql } from './kysely.js';
import type { Tables } from './tables.js';

export type Engine = 'sqlite' | 'postgres';

const ROWS_A_STATEMENT = 200;

/** Reading without waiting. */
export interface AtOnce {
  read<Row>(text: string, parameters: readonly string[]): Row[];
  /** Reads inside `work` share one snapshot, which saves each of them taking a lock. */
  together<T>(work: () => T): T;
}

/** A connection or transaction, with the few statements that differ between engines or must be fast. */
export class Db {
  constructor(
    readonly query: Kysely<Tables>,
    readonly engine: Engine,
    /** Only SQLite can. */
    readonly atOnce: AtOnce | null = null,
    /** An SQLite file outside any transaction, where a second connection sees the same. */
    readonly shareable = false,
  ) {}

  within(transaction: Kysely<Tables>): Db {
    return new Db(transaction, this.engine, this.atOnce);
  }

  /** `column in (values)` with one parameter, so that it has no size limit and is prepared once. */
  oneOf(column: string, values: readonly string[]): Expression<SqlBool> {
    return this.engine === 'sqlite'
      ? sql<SqlBool>`${sql.ref(column)} in (select value from json_each(${JSON.stringify(values)}))`
      : sql<SqlBool>`${sql.ref(column)} = any(${sql.val(values)})`;
  }

  /** The values as a table with the one column `value`. */
  tableOf(values: readonly string[], name: string): Expression<unknown> {
    return this.engine === 'sqlite'
      ? sql`json_each(${JSON.stringify(values)}) as ${sql.raw(name)}`
      : sql`unnest(${sql.val(values)}::text[]) as ${sql.raw(name)} (value)`;
  }

  /** Adds the rows that are not there yet. */
  insert<T extends keyof Tables>(table: T, rows: readonly Tables[T][]): Promise<void> {
    return this.write(table, rows, () => 'do nothing');
  }

  /** Adds or replaces rows. No two may share a key. */
  upsert<T extends keyof Tables>(
    table: T,
    key: (keyof Tables[T] & string)[],
    rows: readonly Tables[T][],
  ): Promise<void> {
    return this.write(table, rows, (columns) => {
      const changes = columns.filter((name) => !key.includes(name)).map((name) => `"${name}" = excluded."${name}"`);
      return `(${key.map((name) => `"${name}"`)}) do update set ${changes}`;
    });
  }

  // Building a query tree for each of a million rows would cost more than storing them.
  private async write<Row extends object>(
    table: string,
    rows: readonly Row[],
    onConflict: (columns: (keyof Row & string)[]) => string,
  ): Promise<void> {
    if (!rows[0]) return;
    const columns = Object.keys(rows[0]) as (keyof Row & string)[];
    // Callers undo a failure with their transaction, so SQLite need not keep a journal for each statement.
    const verb = this.engine === 'sqlite' && this.query.isTransaction ? 'insert or fail' : 'insert';
    const head = `${verb} into ${table} (${columns.map((name) => `"${name}"`)}) values `;
    const tail = ` on conflict ${onConflict(columns)}`;
    for (let start = 0; start < rows.length; start += ROWS_A_STATEMENT) {
      const chunk = rows.slice(start, start + ROWS_A_STATEMENT);
      const values: unknown[] = [];
      for (const row of chunk) for (const name of columns) values.push(row[name]);
      const text = head + this.placeholders(chunk.length, columns.length) + tail;
      await this.query.executeQuery(CompiledQuery.raw(text, values));
    }
  }

  private placeholders(rows: number, columns: number): string {
    if (this.engine === 'sqlite') return `,(${',?'.repeat(columns).slice(1)})`.repeat(rows).slice(1);
    let next = 0;
    return Array.from({ length: rows }, () => `(${Array.from({ length: columns }, () => `$${++next}`)})`).join();
  }
}

/** Reads a table in pages by its key, so that memory stays flat and the caller may write between pages. */
export async function* pages<Row>(
  read: (after: string) => Promise<Row[]>,
  keyOf: (row: Row) => string,
): AsyncIterable<Row[]> {
  for (let page = await read(''); page.length > 0; page = await read(keyOf(page.at(-1) as Row))) yield page;
}
