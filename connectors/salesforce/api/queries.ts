import { GreppableError } from '../../../src/model/errors.js';
import type { SalesforceConfig } from '../config.js';
import { isId, type SObject } from '../mapping/objects.js';
import { isNoise, standardField } from '../mapping/standard-fields.js';
import { isExcluded } from '../mapping/table.js';
import type { DescribedField } from './client.js';

/** A URI and its headers may have 16,384 bytes. The rest is for a list of ids and the headers. */
export const FIELD_LIST_CHARACTERS = 9000;
const IDS_IN_QUERY = 200;
const UNSELECTABLE = new Set(['address', 'location', 'base64', 'complexvalue']);

/** What is read of an object. */
export interface FieldPlan {
  /** The field that changes whenever a row does. */
  stamp: string;
  /** The fields of each query. More than one list only when they do not fit one URI; the store joins the parts. */
  lists: string[][];
  /** Never selected, and stored as empty. */
  excluded: string[];
}

export function planFields(
  object: SObject,
  described: DescribedField[],
  config: SalesforceConfig,
  characters = FIELD_LIST_CHARACTERS,
): FieldPlan {
  const stamp = ['SystemModstamp', 'LastModifiedDate', 'CreatedDate'].find((name) =>
    described.some((field) => field.name === name),
  );
  if (!stamp) throw new GreppableError(`${object.name} has no SystemModstamp to sync by. Sync it from an export.`);
  const keepsOtherFields = object.kinds.length === 1 && !['person', 'comment'].includes(object.kinds[0] ?? '');
  const shared: string[] = [];
  const others: string[] = [];
  const excluded: string[] = [];
  for (const { name, type = '' } of described) {
    if (isNoise(name) || UNSELECTABLE.has(type)) continue;
    const standard = standardField(object.name, name);
    if (name !== stamp && isExcluded(config, object.name, name)) excluded.push(name);
    // Lookups are weighed together to find a further object's account.
    else if (standard || (type === 'reference' && object.kinds[0] === 'object')) shared.push(name);
    else if (keepsOtherFields) others.push(name);
  }

  shared.sort();
  const room = characters - shared.join().length;
  const lists = [[...shared]];
  let used = 0;
  for (const name of others.sort()) {
    if (used > 0 && used + name.length >= room) {
      lists.push([...shared]);
      used = 0;
    }
    lists.at(-1)?.push(name);
    used += name.length + 1;
  }
  return { stamp, lists, excluded: excluded.sort() };
}

/** SOQL takes a time unquoted and in whole seconds. */
export const soqlTime = (time: number): string => `${new Date(time).toISOString().slice(0, 19)}Z`;

export function select(object: string, fields: string[], where?: string, order?: string): string {
  return `SELECT ${fields.join()} FROM ${object}${where ? ` WHERE ${where}` : ''}${order ? ` ORDER BY ${order}` : ''}`;
}

/** Conditions that together match the ids, each short enough for a URI. */
export function* idConditions(field: string, ids: Iterable<string>): Iterable<string> {
  const literals = [...new Set(ids)].filter(isId).map((id) => `'${id}'`);
  for (let start = 0; start < literals.length; start += IDS_IN_QUERY) {
    yield `${field} IN (${literals.slice(start, start + IDS_IN_QUERY).join()})`;
  }
}
