import type { Party } from '../../../src/model/records.js';
import { withoutUndefined } from '../../shared/defined.js';
import type { Call, Turn } from '../mapping.js';
import { clockMs, findDay } from '../time.js';
import { tidyLines } from './lines.js';

/** What a downloaded transcript says. It has no id. */
export interface Download {
  call: Omit<Call, 'kind' | 'id'>;
  turns: Turn[];
  /** The line that should have given the date, when it does not. */
  unreadDate?: string;
}

const TURN = /^(\d{1,3}:\d\d(?::\d\d)?) ?\| ?(.{0,200})$/;
const RECORDED = /^recorded(?: on|:)? /i;
const PARTICIPANTS = /^participants:?$/i;
const TRANSCRIPT = /^transcript:?$/i;
const NO_COMPANY = /^(?:others?|unknown)$/i;

const folded = (name: string): string => name.normalize('NFC').toLowerCase();

/** The `.txt` that Gong's call page offers: a header, participants by company, then turns under `0:02 | Dana`. */
export function parseCallPage(text: string): Download | undefined {
  const lines = tidyLines(text);
  const heading = lines.findIndex((line) => TRANSCRIPT.test(line));
  const afterHeading = heading < 0 ? -1 : lines.findIndex((line, index) => index > heading && line !== '');
  // A title can look like a turn ("10:30 | Standup"), so the heading is trusted first.
  const firstTurn = TURN.test(lines[afterHeading] ?? '') ? afterHeading : lines.findIndex((line) => TURN.test(line));
  if (firstTurn < 0) return undefined;

  const head = lines.slice(0, firstTurn).filter((line) => !TRANSCRIPT.test(line));
  const listed = head.findLastIndex((line) => PARTICIPANTS.test(line));
  const { host, unreadDate, ...call } = parseHeader(listed < 0 ? head : head.slice(0, listed));
  const parties = listed < 0 ? undefined : parseParties(head.slice(listed + 1), host, call.company);
  const others = new Set(parties?.flatMap((party) => (party.affiliation === 'External' && party.company) || []));
  const company = call.company ?? (others.size === 1 ? [...others][0] : undefined);

  const turns = parseTurns(lines.slice(firstTurn), speakerIds(parties ?? []));
  if (turns.length === 0) return undefined;
  return { call: withoutUndefined({ ...call, company, parties }), turns, unreadDate };
}

function parseHeader(lines: string[]): Download['call'] & { host?: string; unreadDate?: string } {
  const filled = lines.filter(Boolean);
  const found = filled.findLastIndex((line) => RECORDED.test(line));
  // In other words or another language, it is still the third line.
  const at = found < 0 ? 2 : found;
  const above = filled.slice(0, at);
  const [title, hostLine = ''] = above.slice(-2);
  const [host, ...company] = hostLine.split(/ with /i);
  const recorded = filled[at]?.slice(0, 200) ?? '';

  const length = /(?:^|, )(?=\d)(?:(\d+) ?h[a-z]* ?)?(?:(\d+) ?m[a-z]* ?)?(?:(\d+) ?s[a-z]*)?$/i.exec(recorded);
  const [hours = 0, minutes = 0, seconds = 0] = length?.slice(1).map((part) => Number(part ?? 0)) ?? [];
  const day = findDay(recorded);
  return {
    title,
    host,
    company: company.join(' with ') || undefined,
    day,
    unreadDate: recorded && !day ? recorded : undefined,
    system: / via ([^,]+)/i.exec(recorded)?.[1],
    durationSeconds: length ? hours * 3600 + minutes * 60 + seconds : undefined,
  };
}

/** A company's name opens each group. Groups are set further apart than the lines within one. */
function parseParties(lines: string[], host = '', otherCompany?: string | null): Party[] {
  const rows = lines.flatMap((line, index) => (line === '' ? [] : [{ line, index }]));
  const gaps = rows.map(({ index }, at) => index - (rows[at - 1]?.index ?? Number.NEGATIVE_INFINITY));
  const narrowest = gaps.reduce((least, gap) => Math.min(least, gap), Number.POSITIVE_INFINITY);
  const isOther = (name: string): boolean => folded(name) === folded(otherCompany ?? '');

  const groups: { company: string; people: { name: string; title: string | null }[] }[] = [];
  for (const [at, { line }] of rows.entries()) {
    const group = groups.at(-1);
    const opens = (gaps[at] ?? 0) > narrowest && group?.people.length !== 0;
    if (!group || opens || NO_COMPANY.test(line) || (isOther(line) && !isOther(group.company))) {
      groups.push({ company: line, people: [] });
    } else {
      const [name = '', ...title] = line.split(',');
      group.people.push({ name: name.trim(), title: title.join(',').trim() || null });
    }
  }

  const hostName = folded(host);
  const ours = groups.find(({ people }) => people.some(({ name }) => folded(name) === hostName));
  return groups
    .flatMap((group) => {
      const company = NO_COMPANY.test(group.company) ? null : group.company;
      const theirs = company !== null && (ours !== undefined || isOther(company));
      const affiliation: Party['affiliation'] = group === ours ? 'Internal' : theirs ? 'External' : 'Unknown';
      return group.people.map((person) => ({ ...person, company, affiliation }));
    })
    .map((party, index) => ({ ...party, speakerId: `participant-${index + 1}` }));
}

/** Turns give first names only. One that two participants share names neither. */
function speakerIds(parties: Party[]): Map<string, string | null> {
  const ids = new Map<string, string | null>();
  for (const { name, speakerId = null } of parties) {
    const words = folded(name ?? '').split(' ');
    for (const key of new Set([words[0] ?? '', words.slice(0, 2).join(' '), words.join(' ')])) {
      ids.set(key, ids.has(key) ? null : speakerId);
    }
  }
  return ids;
}

function parseTurns(lines: string[], ids: Map<string, string | null>): Turn[] {
  const spaced = lines.some((line, index) => lines[index - 1] === '' && TURN.test(line));
  const turns: { clock: string; name: string; speech: string[] }[] = [];
  for (const [index, line] of lines.entries()) {
    // Where blank lines set the turns apart, the line right under a name is speech, whatever it looks like.
    const underName = spaced && turns.at(-1)?.speech.length === 0 && lines[index - 1] !== '';
    const [, clock, name = ''] = (underName ? null : TURN.exec(line)) ?? [];
    if (clock) turns.push({ clock, name, speech: [] });
    else if (line !== '') turns.at(-1)?.speech.push(line);
  }
  return turns
    .filter(({ speech }) => speech.length > 0)
    .map(({ clock, name, speech }) => ({
      speakerId: ids.get(folded(name)) ?? null,
      speakerName: name || null,
      sentences: [{ startMs: clockMs(clock), text: speech.join(' ') }],
    }));
}
