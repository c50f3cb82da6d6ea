import { byText } from '../model/order.js';
import { longSalesforceId } from '../model/salesforce-id.js';
import type { Directory } from './directory.js';
import { companyDomain, emailHost, hostAndParents, isUnder, normalEmail, websiteHost } from './domains.js';
import { businessHost, type FactType, term } from './facts.js';
import { Identities, type Identity } from './identity.js';
import { nameKey } from './names.js';
import { customerTokens, matches } from './patterns.js';
import type { Entry, LinkRules } from './rules.js';

const ACCOUNT_ID = /^001[A-Za-z0-9]{15}$/;

export function distinct(customers: readonly (Identity | null)[]): Identity[] {
  if (customers.length < 2) return customers[0] ? [customers[0]] : [];
  const byId = new Map<string, Identity>();
  for (const customer of customers) if (customer) byId.set(customer.id, customer);
  return [...byId.values()].sort(byText((customer) => customer.id));
}

/** The first lookup that finds anyone. */
function first(...lookups: (() => Identity[])[]): Identity[] {
  for (const lookup of lookups) {
    const found = lookup();
    if (found.length > 0) return found;
  }
  return [];
}

/** Finds the customers that an id, address, domain or name could mean. */
export class Finder {
  readonly identities: Identities;

  constructor(
    readonly directory: Directory,
    readonly rules: LinkRules,
    warn: (message: string) => void,
  ) {
    this.identities = new Identities(directory, rules, warn);
  }

  byIds(ids: readonly string[]): Identity[] {
    return distinct(ids.map((id) => this.identities.of(id)));
  }

  byFact(type: FactType, subjects: readonly string[]): Identity[] {
    const ids: string[] = [];
    for (const subject of subjects) for (const id of this.directory.values(term(type, subject))) ids.push(id);
    return this.byIds(ids);
  }

  /** Staff are often contacts too, on test accounts or on a customer's. */
  isStaff(email: string): boolean {
    return (
      isUnder(emailHost(email) ?? '', this.rules.ownDomains) ||
      this.directory.values(term('staff', normalEmail(email))).length > 0
    );
  }

  byEmails(type: 'contact-email' | 'lead-email', emails: readonly string[]): Identity[] {
    return this.byFact(type, emails.filter((email) => !this.isStaff(email)).map(normalEmail));
  }

  /** By a `links.domains` entry, else by the website that fits the host most exactly. */
  byHost(host: string): Identity[] {
    for (const name of hostAndParents(host)) {
      const found = first(
        () => this.byDomainEntry(name),
        () => (this.rules.customers.merge.some((group) => group.includes(name)) ? this.byIds([name]) : []),
        () => this.byFact('website', [name]),
      );
      if (found.length > 0) return found;
    }
    return [];
  }

  private byDomainEntry(host: string): Identity[] {
    for (const entry of this.rules.links.domains) {
      // An entry names its customer without the help of other entries, so none can lead back to itself.
      const found = distinct(this.tokensOf(entry, host).flatMap((token) => this.named(token, false)));
      if (found.length > 0) return found;
    }
    return [];
  }

  /** Whether some account has the domain, even one that `customers.where` leaves out. */
  isClaimed(domain: string): boolean {
    const types: FactType[] = ['website', 'people-domain', 'lead-domain'];
    return types.some((type) => this.directory.values(term(type, domain)).length > 0);
  }

  /** The customer known by this domain alone, from calls. */
  byCaller(domain: string): Identity[] {
    return this.isClaimed(domain) ? [] : this.byFact('caller', [domain]);
  }

  /** Whom a call with only this domain to go by belongs to. */
  byCallDomain(domain: string, useEntries = true): Identity[] {
    return first(
      () => (useEntries ? this.byHost(domain) : this.byFact('website', [domain])),
      () => this.byFact('people-domain', [domain]),
      () => this.byFact('lead-domain', [domain]),
      () => this.byCaller(domain),
    );
  }

  /** By domain alone, strictly enough to put something in a customer-facing folder. */
  byAddressDomain(email: string): Identity[] {
    const host = businessHost(email, this.rules);
    if (!host || this.isStaff(email)) return [];
    return first(
      () => this.byHost(host),
      () => this.byCaller(companyDomain(host)),
    ).filter((customer) => !customer.lead);
  }

  /** What a config entry makes of a subject: its `customer`, or whatever its `{customer}` could stand for. */
  tokensOf(entry: Entry, subject: string): string[] {
    if (!entry.customer) return customerTokens(entry.match, subject);
    return matches(entry.match, subject) ? [entry.customer] : [];
  }

  /** A customer as a person names it: by id, customer number, domain or name. */
  named(token: string, useEntries = true): Identity[] {
    const id = longSalesforceId(token.replace(/^cust_/, ''));
    const { directory } = this;
    const host = websiteHost(id);
    const name = nameKey(token);
    const known =
      ACCOUNT_ID.test(id) ||
      directory.record('account', '', id) ||
      directory.record('lead', '', id) ||
      directory.values(term('mentioned', id)).length > 0;
    if (known) return this.byIds([id]);
    // An account that `customers.where` leaves out still holds its name, which must not pass to a similar one.
    const holdsName = directory.values(term('name', name)).length > 0;
    const shortNamed = holdsName ? [] : directory.values(term('short-name', name));
    return first(
      () => (this.rules.idField ? this.byFact('number', [token.replace(/^cust_/, '').toLowerCase()]) : []),
      () => (host ? this.byCallDomain(host, useEntries) : []),
      () =>
        holdsName
          ? this.byFact('name', [name])
          : distinct(
              shortNamed.flatMap((value) =>
                value.includes('.') ? this.byCallDomain(value, useEntries) : this.byIds([value]),
              ),
            ),
      // Strangers type a lead's company into web forms, so it never leads to a customer-facing folder.
      () => (holdsName || shortNamed.length > 0 ? [] : this.byFact('lead-name', [name]).filter(({ lead }) => lead)),
    );
  }
}
