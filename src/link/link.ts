import type { RecordRef, Stored } from '../model/records.js';
import { decide, type Link, unassigned } from './decision.js';
import { companyDomain, emailHost } from './domains.js';
import { byEntries, byIdEntry, statedAudience } from './entries.js';
import { outsideHosts, outsiders, soleDomain } from './facts.js';
import { distinct, type Finder } from './finder.js';
import { nameKey } from './names.js';

export { describeCustomer, type Link, type Rule } from './decision.js';

/** The kinds that are linked. The others are parts of these, or only give names. */
export type Thing = Stored<
  | 'account'
  | 'lead'
  | 'contact'
  | 'opportunity'
  | 'object'
  | 'activity'
  | 'ticket'
  | 'call'
  | 'channel'
  | 'document'
  | 'note'
>;

/** Kind, source and id: all that is known of a thing whose parts came without it. */
const BARE_KEYS = 3;
const MAX_HOPS = 8;

function byCrmIds(finder: Finder, what: string, ids: readonly (string | null | undefined)[]): Link | null {
  const named = [...new Set(ids.filter((id) => typeof id === 'string' && id !== ''))] as string[];
  if (named.length === 0) return null;
  const evidence = `${what} ${named.join(', ')}`;
  return (
    decide('crm-id', evidence, finder.byIds(named)) ??
    unassigned(`${evidence} is left out by customers.where`, 'crm-id')
  );
}

export function requesterEmail(finder: Finder, ticket: Stored<'ticket'>): string | null {
  const { requesterEmail: given, requesterId, source } = ticket;
  return given || (requesterId && finder.directory.record('person', source, requesterId)?.email) || null;
}

function linkTicket(finder: Finder, ticket: Stored<'ticket'>): Link {
  const { id, number, labels, project, accountId, contactId } = ticket;
  const byRequester = (): Link => {
    const email = requesterEmail(finder, ticket);
    if (Object.keys(ticket).length === BARE_KEYS)
      return unassigned('only its comments have been synced, not the ticket');
    if (!email) return unassigned('it names no account, and its author has no known email');
    return (
      decide('contact-email', `the contact ${email}`, finder.byEmails('contact-email', [email])) ??
      decide('domain', `the domain ${emailHost(email)}`, finder.byAddressDomain(email)) ??
      unassigned(`it names no account, and no customer has the address ${email} or its domain`)
    );
  };
  // YAML reads an unquoted 00001026 as 1026.
  const numbers = number ? [number, number.replace(/^0+(?=\d+$)/, '')] : [id];
  const audience =
    statedAudience(finder, 'tickets', numbers, id) ??
    statedAudience(finder, 'repos', project ? [project] : []) ??
    ticket.audience ??
    'internal';
  const configured =
    byIdEntry(finder, 'tickets', id, audience) ??
    byEntries(finder, 'tickets', numbers, audience) ??
    byEntries(finder, 'labels', labels ?? [], audience) ??
    byEntries(finder, 'repos', project ? [project] : [], audience);
  if (configured) return configured;
  const link =
    byCrmIds(finder, 'the account id', [accountId]) ??
    byCrmIds(finder, "its contact's account", [
      contactId && finder.directory.record('contact', '', contactId)?.accountId,
    ]) ??
    byRequester();
  return link.customer ? { ...link, audience } : link;
}

function linkCallByData(finder: Finder, call: Stored<'call'>): Link {
  const { directory, rules } = finder;
  const people = outsiders(call, rules);
  const crmIds = (kind: RecordRef['kind']): string[] =>
    people.flatMap(({ crm }) => (crm?.kind === kind ? [crm.id] : []));
  const accountsOf = (kind: 'opportunity' | 'contact', ids: string[]): (string | null | undefined)[] =>
    ids.map((id) => directory.record(kind, '', id)?.accountId);
  const byId =
    byCrmIds(finder, 'the account id', call.accounts?.map(({ id }) => id) ?? []) ??
    byCrmIds(
      finder,
      "its opportunity's account",
      accountsOf('opportunity', call.opportunities?.map(({ id }) => id) ?? []),
    ) ??
    byCrmIds(finder, "its contact's account", accountsOf('contact', crmIds('contact'))) ??
    byCrmIds(finder, 'the lead id', crmIds('lead'));
  if (byId) return byId;

  const emails = people.flatMap(({ email }) => email || []);
  const hosts = outsideHosts(call, rules);
  const domains = [...new Set(hosts.map(companyDomain))];
  const [addresses, domain] = [emails.toSorted().join(', '), `the domain ${domains.join(', ')}`];
  const link =
    decide('contact-email', `the contact ${addresses}`, finder.byEmails('contact-email', emails)) ??
    decide('domain', domain, distinct(hosts.flatMap((host) => finder.byHost(host)))) ??
    decide('lead-email', `the lead ${addresses}`, finder.byEmails('lead-email', emails)) ??
    decide('domain', domain, finder.byFact('people-domain', domains)) ??
    decide('domain', domain, finder.byFact('lead-domain', domains)) ??
    decide(
      'company-name',
      `the company "${call.company}"`,
      finder.byFact('name', call.company ? [nameKey(call.company)] : []),
    );
  if (link) return link;
  if (domains.some((name) => finder.isClaimed(name)))
    return unassigned(`${domain} is left out by customers.where`, 'domain');
  return (
    decide('domain', domain, finder.byIds(domains)) ??
    unassigned(
      call.company ? `no account is named "${call.company}"` : 'it names no account, and no guest has a company email',
    )
  );
}

const withAlias = (link: Link, alias: string): Link => Object.assign({}, link, { alias });

function linkCall(finder: Finder, call: Stored<'call'>): Link {
  const byData = linkCallByData(finder, call);
  const link =
    byIdEntry(finder, 'calls', call.id) ??
    byEntries(finder, 'calls', call.title ? [call.title, call.title.replaceAll('/', ' ')] : []) ??
    byData;
  const { customer } = link;
  if (!customer) return link;
  const former = byData.customer;
  if (former && former.id !== customer.id && (former.lead || former.head.includes('.')))
    return withAlias(link, former.id);
  const domain = soleDomain(call, finder.rules);
  if (!domain || domain === customer.id) return link;
  const [holder, other] = finder.byCallDomain(domain);
  return holder?.id === customer.id && !other ? withAlias(link, domain) : link;
}

/** Follows an activity or object to whatever it hangs from. */
function byReference(finder: Finder, source: string, ref: RecordRef | null | undefined, hops: number): Link | null {
  if (!ref || hops > MAX_HOPS) return null;
  if (ref.kind === 'account' || ref.kind === 'lead') return byCrmIds(finder, `the ${ref.kind} id`, [ref.id]);
  if (ref.kind !== 'contact' && ref.kind !== 'opportunity' && ref.kind !== 'object' && ref.kind !== 'ticket')
    return null;
  const record = finder.directory.record(ref.kind, source, ref.id);
  const link = record && linkOf(finder, record, hops + 1);
  if (!link || link.rule === 'none') return null;
  return { ...link, reason: `its ${ref.kind} ${ref.id}: ${link.reason}`, audience: 'internal' };
}

/** Which customer a thing belongs to, and why. */
export function linkOf(finder: Finder, thing: Thing, hops = 0): Link {
  switch (thing.kind) {
    case 'account':
    case 'lead':
      return byCrmIds(finder, `the ${thing.kind} id`, [thing.id]) as Link;
    case 'contact':
    case 'opportunity':
      return byCrmIds(finder, 'the account id', [thing.accountId]) ?? unassigned('it names no account');
    case 'object':
    case 'activity': {
      // What it is about comes first: a CRM does not touch a case's tasks when the case moves to another account.
      const link =
        (thing.kind === 'activity' ? byReference(finder, thing.source, thing.about, hops) : null) ??
        byCrmIds(finder, 'the account id', [thing.accountId]) ??
        byReference(finder, thing.source, thing.kind === 'activity' ? thing.who : thing.about, hops);
      return link ?? unassigned('it names no account, nor a synced record that has one');
    }
    case 'ticket':
      return linkTicket(finder, thing);
    case 'call':
      return linkCall(finder, thing);
    case 'channel':
      return (
        byIdEntry(finder, 'channels', thing.id) ??
        byEntries(finder, 'channels', thing.name ? [thing.name] : []) ??
        unassigned('no entry of links.channels matches its name')
      );
    case 'document':
      return byEntries(finder, 'uploads', [thing.id]) ?? unassigned('no entry of links.uploads matches its path');
    case 'note':
      return (
        decide('folder-name', `the folder "${thing.customer}"`, thing.customer ? finder.named(thing.customer) : []) ??
        unassigned(`its folder "${thing.customer ?? ''}" is no known customer's id, domain or name`)
      );
  }
}
