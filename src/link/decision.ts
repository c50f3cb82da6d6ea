import type { Audience } from '../model/records.js';
import type { Identity } from './identity.js';

export type Rule =
  'config' | 'pattern' | 'crm-id' | 'contact-email' | 'lead-email' | 'domain' | 'company-name' | 'folder-name' | 'none';

export interface Link {
  customer: Identity | null;
  /** The rule that decided, whether it found one customer or several. */
  rule: Rule;
  /** What the rule went by or, without a customer, why there is none. */
  reason: string;
  /** Set when the rule found several. */
  candidates?: Identity[];
  audience: Audience;
  /** An id that the customer would have had from this thing alone. */
  alias?: string;
}

const MAX_CANDIDATES = 20;

export const describeCustomer = ({ id, name }: Pick<Identity, 'id' | 'name'>): string =>
  name ? `${name} (${id})` : id;

export const unassigned = (reason: string, rule: Rule = 'none'): Link => ({
  customer: null,
  rule,
  reason,
  audience: 'internal',
});

/** One level of rules. No candidate passes to the next level; two end the search, since a wrong link leaks data. */
export function decide(
  rule: Rule,
  evidence: string,
  candidates: Identity[],
  audience: Audience = 'internal',
): Link | null {
  const [customer, other] = candidates;
  if (!customer) return null;
  if (!other) return { customer, rule, reason: evidence, audience };
  const shown = candidates.slice(0, MAX_CANDIDATES);
  const more = candidates.length > shown.length ? ` and ${candidates.length - shown.length} more` : '';
  const reason = `${evidence} fits ${candidates.length} customers: ${shown.map(describeCustomer).join(', ')}${more}`;
  return { ...unassigned(reason, rule), candidates: shown };
}
