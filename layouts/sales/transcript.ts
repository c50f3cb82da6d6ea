import type { CallPart } from '../../src/model/layout.js';
import type { Party } from '../../src/model/records.js';
import { callTime, speaker, speechLines } from '../shared/speech.js';

export interface Sentence {
  topic: string | null;
  text: string;
  startMs: number | null;
  who: string;
}

export const sentenceLines = ({ startMs, who, text }: Sentence): string[] => speechLines(callTime(startMs), who, text);

const domainOf = (party: Party): string | undefined => party.email?.split('@')[1]?.toLowerCase();

/** Whom a party speaks for. Guests from several domains may not all be the customer's, so they go by domain. */
function sideOf(party: Party, customerName: string | null, severalDomains: boolean): string | null {
  if (party.affiliation === 'Internal') return 'Internal';
  if (party.company) return party.company;
  if (party.affiliation === 'Unknown') return domainOf(party) ?? null;
  return (severalDomains ? null : customerName) ?? domainOf(party) ?? 'External';
}

/** Everything said, in the source's order. */
export function sentencesOf({ call, transcript, customer }: CallPart): Sentence[] {
  const parties = call.parties ?? [];
  const guests = parties.filter((party) => party.affiliation === 'External');
  const severalDomains = new Set(guests.map(domainOf).filter((domain) => domain !== undefined)).size > 1;
  const byId = new Map<string, string>();
  const byName = new Map<string, string>();
  for (const party of parties) {
    const name = party.name ?? party.email ?? `Speaker ${party.speakerId}`;
    const who = speaker(name, sideOf(party, customer?.name ?? call.company ?? null, severalDomains));
    if (party.speakerId) byId.set(party.speakerId, who);
    if (party.name) byName.set(party.name, byName.has(party.name) ? speaker(party.name) : who);
  }

  const said: Sentence[] = [];
  for (const { speakerId, speakerName, topic, sentences } of transcript?.turns ?? []) {
    const who =
      byId.get(speakerId ?? '') ??
      byName.get(speakerName ?? '') ??
      speaker(speakerName ?? (speakerId && `Speaker ${speakerId}`));
    for (const { startMs, text } of sentences) said.push({ topic: topic ?? null, text, startMs, who });
  }
  return said;
}
