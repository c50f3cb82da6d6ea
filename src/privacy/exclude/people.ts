import { emailHost, normalEmail } from '../../link/domains.js';
import { keyOf } from '../../model/keys.js';
import type { Party, RecordRef, Stored } from '../../model/records.js';
import { rewriteText } from '../rewrite.js';
import type { Marks, Origin } from './marks.js';
import { REMOVED, withoutAddresses, withoutNames } from './mentions.js';

/*
 * A person's marks:
 *   email=<address>
 *   is=<key>                  a contact, lead or user that has the address
 *   voice=<call key> <label>  the speaker id or name under which they talk in one call
 *   name=<name key>           their full name, which counts only in the records marked with
 *   named-in=<key>            because other people may bear it too
 */

/** Answers, for the values in one record, whether they stand for someone who is kept out. */
class Recogniser {
  private readonly byName: boolean;

  constructor(
    private readonly marks: Marks,
    private readonly record: Stored,
  ) {
    this.byName = marks.originOf('person', `named-in=${keyOf(record.source, record)}`) !== undefined;
  }

  email(address: string | null | undefined): Origin | undefined {
    return address ? this.marks.originOf('person', `email=${normalEmail(address)}`) : undefined;
  }

  ref(ref: RecordRef | null | undefined): Origin | undefined {
    return ref ? this.marks.originOf('person', `is=${keyOf(this.record.source, ref)}`) : undefined;
  }

  id(id: string | null | undefined): Origin | undefined {
    return id ? (this.ref({ kind: 'person', id }) ?? this.ref({ kind: 'contact', id })) : undefined;
  }

  /** Whether a speaker's or author's label names them. */
  label(text: string | null | undefined): boolean {
    return !!text && this.scrub(text) !== text;
  }

  readonly scrub = (text: string): string => {
    const rest = withoutAddresses(text, (address) => this.email(address) !== undefined);
    return this.byName ? withoutNames(rest, (key) => this.marks.originOf('person', `name=${key}`) !== undefined) : rest;
  };
}

/** The domain stays, because it may be all that links the call to its customer. */
function anonymous({ affiliation, email }: Party): Party {
  const host = email && emailHost(email);
  return { name: REMOVED, email: host ? `***@${host}` : null, affiliation };
}

/** `null` when the whole record is theirs. */
function withoutOwnWords(record: Stored, marks: Marks, who: Recogniser): Stored | null {
  const key = keyOf(record.source, record);
  switch (record.kind) {
    case 'contact':
    case 'lead':
    case 'person': {
      const origin = who.email(record.email) ?? who.ref(record);
      if (origin) marks.learn('person', `is=${key}`, origin);
      return origin ? null : record;
    }
    case 'ticket': {
      const origin = who.email(record.requesterEmail) ?? who.id(record.contactId) ?? who.id(record.requesterId);
      // Marked as a customer's ticket would be, so that its comments and tasks follow it.
      if (origin) marks.learn('customer', key, origin);
      return origin ? null : record;
    }
    case 'activity':
      return who.ref(record.who) ? null : record;
    case 'comment': {
      if (who.id(record.authorId) || who.label(record.from) || who.label(record.authorName)) return null;
      const turns = record.turns?.filter(({ speaker }) => !who.label(speaker));
      return turns && turns.length !== record.turns?.length ? { ...record, turns, body: null } : record;
    }
    case 'message': {
      if (who.id(record.authorId) || who.label(record.authorName)) return null;
      const text = record.text.map((span) => (typeof span !== 'string' && who.id(span.id) ? REMOVED : span));
      return text.some((span, index) => span !== record.text[index]) ? { ...record, text } : record;
    }
    case 'call': {
      const parties = record.parties?.map((party) => {
        const origin = who.email(party.email) ?? who.ref(party.crm);
        if (!origin) return party;
        const label = party.speakerId ?? party.name;
        if (label) marks.learn('person', `voice=${key} ${label}`, origin);
        return anonymous(party);
      });
      return parties?.some((party, index) => party !== record.parties?.[index]) ? { ...record, parties } : record;
    }
    case 'transcript': {
      const call = keyOf(record.source, { kind: 'call', id: record.id });
      const turns = record.turns.filter(
        ({ speakerId, speakerName }) =>
          !marks.originOf('person', `voice=${call} ${speakerId ?? speakerName}`) && !who.label(speakerName),
      );
      return turns.length === record.turns.length ? record : { ...record, turns };
    }
    case 'document':
    case 'note':
      return who.label(record.id) ? null : record;
    default:
      return record;
  }
}

/** The record without anyone who is kept out: itself if it has nothing of theirs, `null` if it is theirs. */
export function withoutPeople(record: Stored, marks: Marks): Stored | null {
  if (!marks.covers('person')) return record;
  const who = new Recogniser(marks, record);
  const rest = withoutOwnWords(record, marks, who);
  const scrubbed = rest && rewriteText(rest, who.scrub);
  // An original cannot be edited, so a document that mentions them keeps only its text.
  return scrubbed?.kind === 'document' && scrubbed !== record ? { ...scrubbed, digest: '' } : scrubbed;
}
