import type { Org, SalesforceRow } from './org.js';

export class SoqlError extends Error {
  constructor(
    readonly errorCode: string,
    message: string,
  ) {
    super(message);
  }
}

const QUERY = /^SELECT ([\w, ]+?) FROM (\w+)(?: WHERE (.+?))?(?: ORDER BY ([\w, ]+?))?(?: LIMIT (\d+))?$/;
const AFTER = /^(\w+) (>=?) (\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)$/;
const AMONG = /^(\w+) IN \(((?:'\w{18}',?)+)\)$/;

function condition(text: string): [field: string, test: (value) => boolean] {
  const [, field, operator, time] = AFTER.exec(text) ?? [];
  const bound = Date.parse(time);
  if (field) return [field, (value) => (operator === '>' ? Date.parse(value) > bound : Date.parse(value) >= bound)];
  const [, lookup, list] = AMONG.exec(text) ?? [];
  if (!lookup) throw new SoqlError('MALFORMED_QUERY', `unexpected token: ${text}`);
  const ids = new Set(list.replaceAll("'", '').split(','));
  return [lookup, (value) => ids.has(value)];
}

/** Evaluates the little SOQL that a sync needs, and refuses the rest. */
export function runQuery(org: Org, soql: string, withDeleted: boolean, version: string) {
  const [, selected, object, where, order, limit] = QUERY.exec(soql) ?? [];
  if (!object) throw new SoqlError('MALFORMED_QUERY', 'unexpected token');
  const types = org.fields(object);
  if (!types) throw new SoqlError('INVALID_TYPE', `sObject type '${object}' is not supported.`);

  const [fields, keys] = [selected, order].map((list) => list?.split(/, ?/) ?? []);
  const conditions = where?.split(' AND ').map(condition) ?? [];
  if (new Set(fields).size < fields.length) throw new SoqlError('MALFORMED_QUERY', 'duplicate field selected');
  for (const field of [...fields, ...keys, ...conditions.map(([name]) => name)]) {
    if (!types.has(field)) throw new SoqlError('INVALID_FIELD', `No such column '${field}' on entity '${object}'.`);
  }

  const rows = org
    .rows(object)
    .filter((row) => (withDeleted || !row.IsDeleted) && conditions.every(([field, test]) => test(row[field])));
  // Without ORDER BY, no order is promised.
  if (keys.length === 0) rows.reverse();
  rows.sort((a, b) => {
    const key = keys.find((name) => a[name] !== b[name]);
    return key ? (String(a[key]) < String(b[key]) ? -1 : 1) : 0;
  });
  const shown = (row: SalesforceRow) => ({
    attributes: { type: object, url: `/services/data/${version}/sobjects/${object}/${row.Id}` },
    ...Object.fromEntries(
      fields.map((field) => [field, row[field] ?? (types.get(field) === 'boolean' ? false : null)]),
    ),
  });
  return rows.slice(0, limit ? Number(limit) : undefined).map(shown);
}
