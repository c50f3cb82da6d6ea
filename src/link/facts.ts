import { fieldValue } from '../model/fields.js';
import type { Party, RecordOf, SourceRecord } from '../model/records.js';
import { companyDomain, emailHost, isFreeMail, isUnder, normalEmail, websiteHost } from './domains.js';
import { nameKey, shortNameKey } from './names.js';
import type { LinkRules } from './rules.js';

/** The reverse lookups that records offer. Unless it says otherwise, a value is the id of an account or lead. */
export type FactType =
  | 'website'
  | 'name'
  /** A name without its legal form, or a domain's first label. A value may be a domain known only from calls. */
  | 'short-name'
  | 'number'
  | 'child-of'
  | 'contact-email'
  | 'lead-email'
  /** A domain of an account's contacts or of the people on its calls: weaker than its website. */
  | 'people-domain'
  | 'lead-domain'
  /** A lead's company, with or without its legal form. */
  | 'lead-name'
  /** A domain met on a call that names no account. The value is the domain. */
  | 'caller'
  /** An account id that a call names. The value is its name there, or empty. */
  | 'mentioned'
  | 'staff'
  /** A document's original, by its digest. */
  | 'blob';

export const term = (type: FactType, subject: string): string => `${type}=${subject}`;

export type Fact = readonly [term: string, value: string];

/** The kinds that offer facts. */
export const FACT_KINDS = ['account', 'contact', 'lead', 'call', 'person', 'document'] as const;

const MAX_SUBJECT = 320;

/** The host of an address that can stand for a company: never free mail, never our own. */
export function businessHost(email: string | null | undefined, rules: LinkRules): string | null {
  const host = email ? emailHost(email) : null;
  return host && !isUnder(host, rules.ownDomains) && !isFreeMail(host) ? host : null;
}

/** The other side of a call. Someone who shares a company domain with a party marked Internal is ours too. */
export function outsiders(call: RecordOf<'call'>, rules: LinkRules): Party[] {
  const parties = call.parties ?? [];
  const own = [...rules.ownDomains];
  for (const { affiliation, email } of parties) {
    const host = affiliation === 'Internal' && businessHost(email, rules);
    if (host) own.push(host);
  }
  return parties.filter(
    (party) => party.affiliation !== 'Internal' && !isUnder(emailHost(party.email ?? '') ?? '', own),
  );
}

/** Meeting rooms and note-taking bots are invited like guests, but say nothing about whose call it is. */
const NOT_GUESTS = [
  'calendar.google.com',
  'zoomcrc.com',
  'avoma.com',
  'chorus.ai',
  'fathom.video',
  'fireflies.ai',
  'gong.io',
  'otter.ai',
  'read.ai',
  'tldv.io',
];

export function outsideHosts(call: RecordOf<'call'>, rules: LinkRules): string[] {
  const hosts = outsiders(call, rules).map((party) => businessHost(party.email, rules));
  return [...new Set(hosts)].filter((host): host is string => host !== null && !isUnder(host, NOT_GUESTS)).sort();
}

/** The other side's company domain, when there is exactly one. */
export function soleDomain(call: RecordOf<'call'>, rules: LinkRules): string | null {
  const [first, ...others] = new Set(outsideHosts(call, rules).map(companyDomain));
  return first && others.length === 0 ? first : null;
}

const firstLabel = (domain: string): string => nameKey(domain.slice(0, domain.indexOf('.')));

export function factsOf(record: SourceRecord, rules: LinkRules): Fact[] {
  return (FACT_KINDS as readonly string[]).includes(record.kind) ? offeredFacts(record, rules) : [];
}

function offeredFacts(record: SourceRecord, rules: LinkRules): Fact[] {
  const facts: Fact[] = [];
  const offer = (type: FactType, subject: string | null | undefined, value: string): void => {
    if (subject && subject.length <= MAX_SUBJECT) facts.push([term(type, subject), value]);
  };
  const offerCompany = ({ id, name, website }: Pick<RecordOf<'account'>, 'id' | 'name' | 'website'>): void => {
    offer('name', name && nameKey(name), id);
    offer('short-name', name && shortNameKey(name), id);
    const host = websiteHost(website);
    if (!host || isUnder(host, rules.ownDomains) || isFreeMail(host)) return;
    offer('website', host, id);
    offer('short-name', firstLabel(host), id);
  };
  const domainOf = (email: string | null | undefined): string | null => {
    const host = businessHost(email, rules);
    return host && companyDomain(host);
  };

  switch (record.kind) {
    case 'account':
      offerCompany(record);
      if (rules.idField) offer('number', fieldValue(record.fields, rules.idField)?.trim().toLowerCase(), record.id);
      if (!record.mergedInto) offer('child-of', record.parentId, record.id);
      break;
    case 'contact':
      if (!record.accountId) break;
      offer('contact-email', record.email && normalEmail(record.email), record.accountId);
      offer('people-domain', domainOf(record.email), record.accountId);
      break;
    case 'lead':
      offer('lead-email', record.email && normalEmail(record.email), record.id);
      offer('lead-domain', domainOf(record.email), record.id);
      for (const key of new Set([nameKey(record.company ?? ''), shortNameKey(record.company ?? '')]))
        offer('lead-name', key, record.id);
      break;
    case 'call': {
      const [account, ...others] = record.accounts ?? [];
      for (const mention of record.accounts ?? []) {
        offer('mentioned', mention.id, mention.name?.slice(0, MAX_SUBJECT) ?? '');
        offerCompany(mention);
      }
      const domain = soleDomain(record, rules);
      if (!domain || others.length > 0) break;
      if (account) offer('people-domain', domain, account.id);
      else {
        offer('caller', domain, domain);
        offer('short-name', firstLabel(domain), domain);
      }
      break;
    }
    case 'person':
      if (record.staff) offer('staff', record.email && normalEmail(record.email), '');
      break;
    case 'document':
      offer('blob', record.digest, '');
      break;
  }
  return facts;
}

/** What other records' links and files can see of a record. Only a change to this is passed on to them. */
export function outlineOf(record: SourceRecord, rules: LinkRules): string {
  switch (record.kind) {
    case 'account': {
      const named = [...Object.keys(rules.customers.where), ...(rules.idField ? [rules.idField] : [])];
      const values = named.map((name) => fieldValue(record.fields, name));
      return JSON.stringify([record.name, record.parentId, record.mergedInto, values]);
    }
    case 'lead':
      return JSON.stringify([record.name, record.company, record.email, record.accountId, record.mergedInto]);
    case 'contact':
      return JSON.stringify([record.name, record.email, record.accountId]);
    case 'opportunity':
      return JSON.stringify([record.name, record.accountId]);
    case 'object':
      return JSON.stringify([record.name, record.accountId, record.about]);
    case 'ticket': {
      const { number, accountId, contactId, requesterId, requesterEmail, labels, project } = record;
      return JSON.stringify([number, accountId, contactId, requesterId, requesterEmail, labels, project]);
    }
    case 'person':
      return JSON.stringify([record.name, record.email]);
    case 'channel':
      return JSON.stringify([record.name]);
    default:
      return '';
  }
}
