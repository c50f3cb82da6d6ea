import { hash } from 'node:crypto';
import { DERIVED_MARK, longSalesforceId } from '../../../src/model/salesforce-id.js';
import type { SObject } from '../mapping/objects.js';

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';

/** An id in Salesforce's own form, made of nothing but what tells a record apart. */
export function derivedId({ name, prefix = 'a00' }: SObject, ...identity: unknown[]): string {
  const bytes = hash('sha256', JSON.stringify([name.toLowerCase(), ...identity]), 'buffer').subarray(0, 10);
  return longSalesforceId(prefix + DERIVED_MARK + Array.from(bytes, (byte) => DIGITS[byte % DIGITS.length]).join(''));
}
