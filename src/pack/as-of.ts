import { callStart } from '../../layouts/shared/time.js';
import type { ChatPart, CustomerPart, Thread, TicketPart } from '../model/layout.js';
import type { Stored } from '../model/records.js';
import { localDay } from '../model/time.js';

type Time = string | null | undefined;

const CHANGED = '(changed after the call, so its text is left out)';

/** Takes out of a customer's parts what was not there when a call began. */
export class AsOf {
  private readonly start: string | null;

  constructor(
    private readonly call: Stored<'call'>,
    private readonly timezone: string,
  ) {
    this.start = callStart(call);
  }

  /** Surely earlier. An unknown time is not, and nor is a bare day that is the call's own. */
  isEarlier(time: Time): boolean {
    const { start, timezone } = this;
    if (!time || !start) return false;
    return time.length > 10 && start.length > 10 ? time < start : localDay(time, timezone) < localDay(start, timezone);
  }

  /** Known, and not surely earlier. */
  isLater(time: Time): boolean {
    return Boolean(time) && !this.isEarlier(time);
  }

  isTheCalls(opportunity: Stored<'opportunity'>): boolean {
    return this.call.opportunities?.some(({ id }) => id === opportunity.id) ?? false;
  }

  private attended({ id, email }: Stored<'contact' | 'lead'>): boolean {
    return (this.call.parties ?? []).some(
      (party) => party.crm?.id === id || (email && party.email?.toLowerCase() === email.toLowerCase()),
    );
  }

  /** People and deals are often entered just after the call that they are part of. */
  customer(part: CustomerPart): CustomerPart {
    const wasKnown = (person: Stored<'contact' | 'lead'>): boolean =>
      !this.isLater(person.createdAt) || this.attended(person);
    return {
      ...part,
      contacts: part.contacts.filter(wasKnown),
      opportunities: part.opportunities.filter((each) => !this.isLater(each.createdAt) || this.isTheCalls(each)),
      objects: part.objects.filter(({ createdAt }) => this.isEarlier(createdAt)),
      activities: part.activities
        .filter(({ createdAt, due }) => this.isEarlier(due ?? createdAt) && !this.isLater(createdAt))
        .map((each) => (this.isLater(each.version) ? { ...each, body: CHANGED, status: null, fields: {} } : each)),
    };
  }

  /** Its status and fields are today's, so they stay only if it has not changed since. */
  ticket(part: TicketPart): TicketPart | null {
    const { ticket } = part;
    if (!this.isEarlier(ticket.createdAt)) return null;
    const comments = part.comments
      .filter(({ createdAt }) => this.isEarlier(createdAt))
      .map((entry) => {
        const turns = entry.turns?.filter(({ at }) => !this.isLater(at));
        if (turns && turns.length !== entry.turns?.length) return { ...entry, turns, body: null };
        return entry.type === 'comment' && this.isLater(entry.version) ? { ...entry, body: CHANGED } : entry;
      });
    if (this.isEarlier(ticket.version ?? ticket.closedAt) && !this.isLater(ticket.closedAt))
      return { ...part, comments };
    const outcome = this.isEarlier(ticket.closedAt) ? {} : { status: null, sourceStatus: null, closedAt: null };
    return {
      ...part,
      comments,
      ticket: { ...ticket, ...outcome, priority: null, ownerId: null, labels: null, fields: {} },
    };
  }

  /** A reply can be later than the call though its thread began before. A channel's topic is today's. */
  threads(part: ChatPart): Thread[] {
    return part.threads.flatMap((thread) => {
      const messages = thread.messages
        .filter(({ sentAt }) => this.isEarlier(sentAt))
        .map((each) =>
          each.edited && !this.isEarlier(each.version) ? { ...each, text: [CHANGED], files: null } : each,
        );
      const channel = { ...thread.channel, topic: null, purpose: null, archived: null };
      return messages.length > 0 ? [{ ...thread, channel, messages }] : [];
    });
  }
}
