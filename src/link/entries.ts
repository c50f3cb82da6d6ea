import type { Audience } from '../model/records.js';
import { longSalesforceId } from '../model/salesforce-id.js';
import { decide, type Link, unassigned } from './decision.js';
import { distinct, type Finder } from './finder.js';
import type { Identity } from './identity.js';
import { CUSTOMER_PLACEHOLDER, hasWildcard, matches } from './patterns.js';
import type { Entry, LinkList } from './rules.js';

function decideBy(
  list: LinkList,
  entry: Entry,
  token: string | undefined,
  found: Identity[],
  audience: Audience,
): Link {
  const rule = entry.customer ? 'config' : 'pattern';
  const evidence = `links.${list} "${entry.match}"`;
  return (
    decide(rule, evidence, found, entry.audience ?? audience) ??
    unassigned(`${evidence} names "${token}", which is no known customer`, rule)
  );
}

/** An id is matched whole: `c*` is meant for names, and would fit the id of every Slack channel. */
const namesId = (match: string, id: string): boolean =>
  !hasWildcard(match) && (matches(match, id) || longSalesforceId(match) === id);

/** The audience of the first entry that states one and fits, whether or not it names a customer. */
export function statedAudience(
  finder: Finder,
  list: LinkList,
  subjects: readonly string[],
  id?: string,
): Audience | undefined {
  const fits = (match: string): boolean =>
    (id !== undefined && namesId(match, id)) ||
    subjects.some((subject) => matches(match.replace(CUSTOMER_PLACEHOLDER, '*'), subject));
  return finder.rules.links[list].find(({ match, audience }) => audience && fits(match))?.audience;
}

export function byIdEntry(finder: Finder, list: LinkList, id: string, audience: Audience = 'internal'): Link | null {
  const entry = finder.rules.links[list].find(({ match, customer }) => customer && namesId(match, id));
  return entry?.customer ? decideBy(list, entry, entry.customer, finder.named(entry.customer), audience) : null;
}

/** Entries that name their customer come before patterns, so that one can settle what a pattern cannot. */
export function byEntries(
  finder: Finder,
  list: LinkList,
  subjects: readonly string[],
  audience: Audience = 'internal',
): Link | null {
  const entries = finder.rules.links[list];
  if (entries.length === 0) return null;
  const named = entries.filter((entry) => entry.customer);
  const patterns = entries.filter((entry) => entry.match.includes(CUSTOMER_PLACEHOLDER));
  // Several subjects (an issue's labels) are one level: each gets its first entry, and they must agree.
  const hits: { entry: Entry; tokens: string[]; found: Identity[] }[] = [];
  for (const group of [named, patterns]) {
    for (const subject of subjects) {
      const tried = group
        .map((entry) => ({ entry, tokens: finder.tokensOf(entry, subject) }))
        .filter(({ tokens }) => tokens.length > 0)
        .map(({ entry, tokens }) => ({
          entry,
          tokens,
          found: distinct(tokens.flatMap((token) => finder.named(token))),
        }));
      const hit = (group === patterns && tried.find(({ found }) => found.length > 0)) || tried[0];
      if (hit) hits.push(hit);
    }
    if (hits.length > 0 && list !== 'labels') break;
  }
  const hit = hits.find(({ found }) => found.length === 0) ?? hits[0];
  if (!hit) return null;
  const found = hit.found.length === 0 ? [] : distinct(hits.flatMap((each) => each.found));
  return decideBy(list, hit.entry, hit.tokens.at(-1), found, audience);
}
