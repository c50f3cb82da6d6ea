import type { Fields } from './records.js';

/** Makes `Tax_ID__c`, `TAX_ID__C` and a report's label `Tax ID` one name. */
export function looseFieldName(name: string): string {
  return name
    .toLowerCase()
    .replace(/__c$/, '')
    .replace(/[^\p{L}\p{N}]/gu, '');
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
