import type { Audience, Stored } from '../model/records.js';
import { emailHost, isFreeMail, normalEmail } from './domains.js';
import type { Finder } from './finder.js';
import type { Identity } from './identity.js';
import { type Link, requesterEmail } from './link.js';

type Comment = Stored<'comment'>;

/** Decides, for each entry of a ticket, whether its customer may see it. In doubt it is internal. */
export function commentAudiences(
  finder: Finder,
  ticket: Stored<'ticket'>,
  link: Link,
  comments: Comment[],
): Audience[] {
  const { customer } = link;
  if (!customer || link.audience !== 'customer') return comments.map(() => 'internal');

  // Whoever answers for us is staff, even when the config names no company domain and no users were synced.
  const senders = new Set<string>();
  for (const { type, incoming, from } of comments) {
    if (type === 'email' && incoming === false && from) senders.add(normalEmail(from));
  }
  const senderHosts = new Set(Array.from(senders, emailHost));
  const answersForUs = (address: string): boolean => {
    const host = emailHost(address);
    return senders.has(address) || (!!host && senderHosts.has(host) && !isFreeMail(host));
  };
  const isThisCustomer = (found: Identity[]): boolean => found.some(({ id }) => id === customer.id);

  const isTheirs = (email: string): boolean => {
    const address = normalEmail(email);
    if (finder.isStaff(address) || answersForUs(address)) return false;
    const contacts = finder.byEmails('contact-email', [address]);
    if (contacts.length > 0) return isThisCustomer(contacts);
    const byDomain = finder.byAddressDomain(address);
    if (byDomain.length > 0) return isThisCustomer(byDomain);
    return address === normalEmail(requesterEmail(finder, ticket) ?? '');
  };

  return comments.map((comment) => {
    if (comment.type !== 'email') return comment.published ? 'customer' : 'internal';
    const addresses = [comment.from ?? '', ...(comment.to ?? []), ...(comment.cc ?? [])].filter(Boolean);
    return comment.published !== false && addresses.some(isTheirs) ? 'customer' : 'internal';
  });
}
