import type { Profile } from './profile.js';
import { wordsOf } from './words.js';

/** Tools that answer the same question. */
export interface Group {
  members: Profile[];
  /** One reason for each tool but the first. */
  evidence: string[];
}

const quoted = (words: string[]): string => `"${words.join(' ')}"`;
const within = (words: string[], others: string[]): boolean => words.every((word) => others.includes(word));
const same = (a: string[], b: string[]): boolean => a.length > 0 && a.length === b.length && within(a, b);
const mainNoun = ({ subject }: Profile): string => subject.at(-1) ?? '';
const gives = (profile: Profile, noun: string): boolean =>
  mainNoun(profile) === noun || profile.described.includes(noun);

/** `whois`, "Finds a user by handle": the name says nothing, and the description names the other's subject. */
function describedAs(a: Profile, b: Profile): boolean {
  if (!same(a.described, b.subject) || a.subject.some((word) => b.subject.includes(word))) return false;
  const told = wordsOf(a.tool.description);
  return !a.subject.some((word) => told.includes(word));
}

function overlap(a: Profile, b: Profile): string | undefined {
  if (same(a.subject, b.subject)) return `both come down to ${quoted([a.deed, ...a.subject])}`;
  if (a.effect !== 'read') return undefined;
  const covered = within(a.subject, b.mentions) && within(b.subject, a.mentions);
  if (covered && gives(a, mainNoun(b)) && gives(b, mainNoun(a))) {
    return `each describes the other's subject, ${quoted(a.subject)} and ${quoted(b.subject)}`;
  }
  if (describedAs(a, b)) return `the first is described as giving ${quoted(b.subject)}`;
  return describedAs(b, a) ? `the second is described as giving ${quoted(a.subject)}` : undefined;
}

/** Pairs that have the same effect, the same deed and a noun in common. Nothing else is ever compared. */
function* candidates(profiles: Profile[]): Generator<[Profile, Profile]> {
  const shelves = new Map<string, Map<string, Profile>>();
  for (const profile of profiles) {
    const { effect, deed, subject, described, mentions, action } = profile;
    if (effect === 'unknown' || action || subject.length === 0) continue;
    for (const noun of new Set([mainNoun(profile), ...described])) {
      const label = `${effect} ${deed} ${noun}`;
      const shelf = shelves.get(label) ?? new Map<string, Profile>();
      for (const earlier of shelf.values()) yield [earlier, profile];
      shelves.set(label, shelf.set(JSON.stringify([subject, described, mentions]), profile));
    }
  }
}

export function groupsOf(profiles: Profile[]): Group[] {
  const groups = new Map(profiles.map((profile): [Profile, Group] => [profile, { members: [profile], evidence: [] }]));
  for (const [a, b] of candidates(profiles)) {
    const [kept, joining] = [groups.get(a), groups.get(b)];
    const reason = kept !== joining && overlap(a, b);
    if (!kept || !joining || !reason) continue;
    kept.members.push(...joining.members);
    kept.evidence.push(...joining.evidence, `${a.tool.name} and ${b.tool.name}: ${reason}`);
    for (const member of joining.members) groups.set(member, kept);
  }
  return [...new Set(groups.values())].filter(({ members }) => members.length > 1);
}
