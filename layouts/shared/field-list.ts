import type { Names } from '../../src/model/layout.js';
import { compareText } from '../../src/model/order.js';
import type { Fields } from '../../src/model/records.js';
import { localIso } from '../../src/model/time.js';
import { oneLine } from './text.js';

export interface Lookup {
  names: Names;
  timezone: string;
}

export type Entry = [label: string, value: string | number | null | undefined];

/** They tell a reader nothing, and some change whenever a record is merely looked at. */
const HOUSEKEEPING = /^(?:IsDeleted|System ?Modstamp|Last ?(?:Viewed|Referenced) ?Date|Photo ?Url)$/i;
const CRM_ID = /^[A-Za-z0-9]{18}$/;
const UTC_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|\+00:?00)$/;

/** `- Label: value` for each entry that has a value. */
export function bullets(entries: Entry[]): string {
  return entries
    .filter(([, value]) => value !== null && value !== undefined && value !== '')
    .map(([label, value]) => `- ${oneLine(`${label}: ${value}`)}`)
    .join('\n');
}

/** The name behind an id, or the id where the name is not known. */
export function personName(names: Names, source: string, id: string | null | undefined): string | null {
  if (!id) return null;
  const person = names.person(source, id);
  return person?.name ?? person?.email ?? id;
}

function readable(value: string, source: string, { names, timezone }: Lookup): string {
  if (UTC_TIME.test(value) && !Number.isNaN(Date.parse(value))) return localIso(`${value.slice(0, 19)}Z`, timezone);
  if (!CRM_ID.test(value)) return value;
  const name = names.person(source, value)?.name ?? names.record(source, 'account', value);
  return name ? `${name} (${value})` : value;
}

/** A record's further fields, in order of name. */
export function fieldEntries(record: { source: string; fields?: Fields | undefined }, lookup: Lookup): Entry[] {
  return Object.entries(record.fields ?? {})
    .filter(([name, value]) => value?.trim() && !HOUSEKEEPING.test(name))
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, value]) => [name, readable(value ?? '', record.source, lookup)]);
}
