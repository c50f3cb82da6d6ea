import { fieldValue, looseFieldName } from '../../src/model/fields.js';
import type { CustomerPart } from '../../src/model/layout.js';
import type { FieldMapping, FieldSource } from '../../src/model/mapping.js';
import { byText } from '../../src/model/order.js';
import type { Stored } from '../../src/model/records.js';
import { newestBy } from './newest.js';

type Related = { object: string; where?: Record<string, string[]> | undefined };

/** Account fields that are read when the config maps none. */
export const CONVENTIONAL_FIELDS = {
  plan: ['Plan__c', 'Subscription_Plan__c'],
  // Never guessed: an org's status field may say "At risk", and the customer can read this one.
  status: [],
  taxId: ['Tax_ID__c', 'VAT_Number__c'],
  language: ['Language__c', 'Preferred_Language__c'],
  timezone: ['Time_Zone__c'],
} as const;

/** Some fields are properties of the record instead, and users name them all the same. */
export function recordValue(record: Stored<'account' | 'object'>, name: string): string | null {
  const value = fieldValue(record.fields, name)?.trim();
  if (value) return value;
  switch (looseFieldName(name)) {
    case 'id':
      return record.id;
    case 'name':
      return record.name ?? null;
    case 'createddate':
      return record.createdAt ?? null;
    case 'website':
      return record.kind === 'account' ? (record.website ?? null) : null;
    default:
      return null;
  }
}

/** The first account and its duplicates. A rolled-up subsidiary's tax id or address is not its parent's. */
export function ownAccounts({ accounts }: CustomerPart): Stored<'account'>[] {
  const ids = new Set(accounts.map((account) => account.id));
  return accounts.filter((account, index) => index === 0 || !ids.has(account.parentId ?? ''));
}

/** The first account's value; failing that, the one that its duplicates agree on. */
export function accountValue(part: CustomerPart, name: string): string | null {
  const [first] = part.accounts;
  if (!first) return fieldValue(part.mentioned?.fields, name)?.trim() || null;
  const value = recordValue(first, name);
  if (value !== null || part.accounts.length === 1) return value;
  const others = new Set(ownAccounts(part).flatMap((account) => recordValue(account, name) ?? []));
  return others.size === 1 ? ([...others][0] ?? null) : null;
}

/** Exports write a ticked box as `true` or `1`, and an empty one as `false`, `0` or nothing. */
function comparable(value: string | null): string {
  const text = (value ?? '').trim().toLowerCase();
  if (text === '1') return 'true';
  return text === '0' || text === '' ? 'false' : text;
}

/** Oldest first. */
export function relatedRecords({ objects }: CustomerPart, { object, where = {} }: Related): Stored<'object'>[] {
  const type = looseFieldName(object);
  const conditions = Object.entries(where);
  const passes = (record: Stored<'object'>): boolean =>
    conditions.every(([name, values]) => values.map(comparable).includes(comparable(recordValue(record, name))));
  return objects
    .filter((record) => looseFieldName(record.type) === type && passes(record))
    .sort(
      byText(
        (record) => record.createdAt ?? '',
        (record) => record.id,
      ),
    );
}

export function mappedValue(part: CustomerPart, source: FieldSource): string | null {
  if (typeof source === 'string') return accountValue(part, source);
  const { field, latestBy } = source;
  const records = relatedRecords(part, source).filter((record) => recordValue(record, field) !== null);
  const newest = latestBy ? newestBy(records, (record) => recordValue(record, latestBy)) : records.at(-1);
  return newest ? recordValue(newest, field) : null;
}

export function mappedValues(
  part: CustomerPart,
  sources: Record<string, FieldSource> = {},
): Record<string, string | null> {
  return Object.fromEntries(Object.entries(sources).map(([key, source]) => [key, mappedValue(part, source)]));
}

export function standardValue(
  part: CustomerPart,
  mapping: FieldMapping,
  key: keyof typeof CONVENTIONAL_FIELDS,
): string | null {
  const source = mapping[key];
  if (source) return mappedValue(part, source);
  for (const name of CONVENTIONAL_FIELDS[key]) {
    const value = accountValue(part, name);
    if (value !== null) return value;
  }
  return null;
}

/** The keys that `profile.json`, the index and the catalog open with. */
export function identity(
  part: CustomerPart,
  mapping: FieldMapping,
): { id: string } & Record<'name' | 'plan' | 'status' | 'tax_id', string | null> {
  return {
    id: part.customer.id,
    name: part.customer.name,
    plan: standardValue(part, mapping, 'plan'),
    status: standardValue(part, mapping, 'status'),
    tax_id: standardValue(part, mapping, 'taxId'),
  };
}
