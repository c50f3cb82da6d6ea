import type { Fields } from './records.js';

/** An org has a few thousand field names, which are looked up millions of times. */
const looseNames = new Map<string, string>();

/** Makes `Tax_ID__c`, `TAX_ID__C` and a report's label `Tax ID` one name. */
export function looseFieldName(name: string): string {
  let loose = looseNames.get(name);
  if (loose === undefined) {
    loose = name.toLowerCase().replace(/__c$|[^\p{L}\p{N}]/gu, '');
    looseNames.set(name, loose);
  }
  return loose;
}

/** The value of the field that a user named, however the export spelt it. */
export function fieldValue(fields: Fields | undefined, name: string): string | null {
  if (!fields) return null;
  const keys = Object.keys(fields);
  const lower = name.toLowerCase();
  const exact = keys.find((key) => key.toLowerCase() === lower);
  if (exact !== undefined) return fields[exact] ?? null;
  const loose = looseFieldName(name);
  const label = keys.find((key) => looseFieldName(key) === loose);
  return label === undefined ? null : (fields[label] ?? null);
}

/** Whether the record was synced with the field, even an empty one. */
export function hasField(fields: Fields | undefined, name: string): boolean {
  return Object.keys(fields ?? {}).some((key) => looseFieldName(key) === looseFieldName(name));
}
