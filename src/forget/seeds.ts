import { normalEmail } from '../link/domains.js';
import { Finder } from '../link/finder.js';
import { describeCustomer } from '../link/link.js';
import { nameKey } from '../link/names.js';
import { UsageError } from '../model/errors.js';
import { keyOf, wholeOf } from '../model/keys.js';
import { Kind, type Stored } from '../model/records.js';
import { isDerivedId, longSalesforceId } from '../model/salesforce-id.js';
import { FORGOTTEN, type Marks, termsForName } from '../privacy/exclude/marks.js';
import { withoutNames } from '../privacy/exclude/mentions.js';
import { rewriteText } from '../privacy/rewrite.js';
import { Lookups } from '../sync/lookups.js';
import type { Run } from '../sync/run.js';

/** Who is being forgotten, as far as the store knows them. */
export interface Seed {
  label: string;
  /** What a saved analysis or a trace would call them. */
  names: string[];
  /** A customer's ids. */
  ids: string[];
}

export async function markCustomer(run: Run, marks: Marks, given: string): Promise<Seed> {
  const { rules, store } = run;
  const [resolved] = await new Lookups(store).resolve([given], (name, { directory, warn }) => {
    // An account that `customers.where` leaves out is stored all the same.
    const found = new Finder(directory, rules, warn).named(name);
    const unfiltered = { ...rules, customers: { ...rules.customers, where: {} } };
    return found.length > 0 ? found : new Finder(directory, unfiltered, warn).named(name);
  });
  const [customer, other] = resolved?.value ?? [];
  if (other) {
    const candidates = resolved?.value.map(describeCustomer).join(', ');
    throw new UsageError(`"${given}" fits several customers: ${candidates}. Give one's id.`);
  }
  if (!customer) {
    const id = longSalesforceId(given.replace(/^cust_/, ''));
    if (termsForName(given).some((text) => marks.originOf('customer', text))) {
      for (const text of termsForName(given)) {
        if (marks.originOf('customer', text)) marks.learn('customer', text, FORGOTTEN);
      }
      return { label: given, names: [given], ids: [id] };
    }
    throw new UsageError(`No customer has the id, domain or name "${given}". Look it up in index/customers.tsv.`);
  }

  const { id, head, name } = customer;
  const ids = [...new Set([id, head, ...(rules.customers.merge.find((group) => group.includes(head)) ?? [])])];
  for (const each of ids.filter((each) => each === head || each !== id)) {
    const terms = each.includes('.') ? termsForName(each) : [`account:${each}`];
    for (const text of terms) marks.learn('customer', text, FORGOTTEN);
  }
  // Its name is all that will tell it by when it arrives with its real id.
  if (name && isDerivedId(head)) marks.learn('customer', `named=${nameKey(name)}`, FORGOTTEN);
  const namesakes = name ? (await store.facts.values([`name=${nameKey(name)}`])).values().next().value : [];
  return { label: describeCustomer(customer), names: name && (namesakes?.length ?? 0) < 2 ? [name] : [], ids };
}

interface Appearance {
  name: string;
  email: string;
  /** The contact, lead, user or call. */
  key: string;
}

async function* appearances({ store }: Run): AsyncIterable<Appearance> {
  for (const kind of ['contact', 'lead', 'person', 'call', 'ticket'] as const) {
    for await (const records of store.records.ofKind(kind)) {
      for (const record of records) {
        const people =
          record.kind === 'call'
            ? (record.parties ?? [])
            : [record.kind === 'ticket' ? { name: record.requesterName, email: record.requesterEmail } : record];
        for (const { name, email } of people) {
          if (name && email) yield { name, email: normalEmail(email), key: keyOf(record.source, record) };
        }
      }
    }
  }
}

async function ownersOf({ store }: Run, keys: readonly string[]): Promise<Set<string>> {
  return new Set(Array.from((await store.links.get(keys)).values(), ({ owner }) => owner));
}

/** Marks the stored records in which this name means them: all, or with a namesake only their own customer's. */
async function markName(run: Run, marks: Marks, name: string, owners: Set<string> | null): Promise<void> {
  const wanted = nameKey(name);
  const mentions = (record: Stored): boolean =>
    rewriteText(record, (text) =>
      nameKey(text).includes(wanted) ? withoutNames(text, (key) => key === wanted) : text,
    ) !== record;
  marks.learn('person', `name=${wanted}`, FORGOTTEN);
  for (const kind of Kind.options) {
    for await (const records of run.store.records.ofKind(kind)) {
      for (const record of records.filter(mentions)) {
        const thing = keyOf(record.source, wholeOf(record) ?? record);
        if (owners && ![...(await ownersOf(run, [thing]))].some((owner) => owners.has(owner))) continue;
        marks.learn('person', `named-in=${keyOf(record.source, record)}`, FORGOTTEN);
      }
    }
  }
}

export async function markPerson(run: Run, marks: Marks, email: string): Promise<Seed> {
  marks.learn('person', `email=${email}`, FORGOTTEN);
  const own: Appearance[] = [];
  for await (const each of appearances(run)) if (each.email === email) own.push(each);
  // A first name alone is too many people's.
  const fullNames = new Map(own.filter(({ name }) => /\S\s+\S/.test(name)).map(({ name }) => [nameKey(name), name]));
  const namesakes: Appearance[] = [];
  for await (const each of appearances(run)) {
    if (each.email !== email && fullNames.has(nameKey(each.name))) namesakes.push(each);
  }

  const keysOf = (list: Appearance[]): string[] => list.map(({ key }) => key);
  const shared = await ownersOf(run, keysOf(namesakes));
  const theirs = [...(await ownersOf(run, keysOf(own)))].filter((owner) => !shared.has(owner));
  for (const name of fullNames.values())
    await markName(run, marks, name, namesakes.length > 0 ? new Set(theirs) : null);
  const others = [...new Set(namesakes.map((each) => each.email))].sort();
  if (others.length > 0) {
    run.warn(`The same name goes with ${others.slice(0, 5).join(', ')}, so it stays where it may mean someone else.`);
  }
  return { label: email, names: [email, ...(others.length > 0 ? [] : fullNames.values())], ids: [] };
}
