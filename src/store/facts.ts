import type { AtOnce, Db } from './db.js';
import { sql } from './kysely.js';
import type { Tables } from './tables.js';

export type FactRow = Tables['facts'];

export function valuesAtOnce({ read }: AtOnce, term: string): string[] {
  return read<FactRow>('select distinct value from facts where term = ? order by value', [term]).map(
    (row) => row.value,
  );
}

export class Facts {
  constructor(private readonly db: Db) {}

  /** Each term's distinct values, in order. */
  async values(terms: readonly string[]): Promise<Map<string, string[]>> {
    const values = new Map<string, string[]>(terms.map((term) => [term, []]));
    if (terms.length === 0) return values;
    const rows = await this.db.query
      .selectFrom('facts')
      .select(['term', 'value'])
      .distinct()
      .where(this.db.oneOf('term', terms))
      .orderBy('term')
      .orderBy('value')
      .execute();
    for (const { term, value } of rows) values.get(term)?.push(value);
    return values;
  }

  add(facts: readonly FactRow[]): Promise<void> {
    return this.db.insert('facts', facts);
  }

  async remove(facts: readonly FactRow[]): Promise<void> {
    for (const { term, value, key } of facts) {
      await sql`delete from facts where term = ${term} and value = ${value} and key = ${key}`.execute(this.db.query);
    }
  }

  async clear(): Promise<void> {
    await this.db.query.deleteFrom('facts').execute();
  }
}
