import type { Profile } from './profile.js';
import { increment } from './tally.js';

export interface Subset {
  intent: string;
  /** Its own tools, then those that many of its runs also call. */
  tools: string[];
  /** Runs whose calls were mostly to its own tools, and how many of those needed nothing outside it. */
  runs: number;
  runsCovered: number;
}

/** A tool joins another topic's subset when this share of that topic's runs call it. */
const SHARED_SHARE = 0.25;
const OTHER = 'other';

function commonest(names: string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const name of names) increment(counts, name);
  // On a tie the later wins: a run starts with lookups and ends with what it came for.
  return [...counts].sort(([, a], [, b]) => a - b).at(-1)?.[0];
}

/** Each tool's topic is the first noun of its name that others share; failing that, its server. */
function topicsOf(profiles: Profile[]): Map<string, string> {
  const spread = new Map<string, number>();
  for (const word of profiles.flatMap(({ subject, server }) => [...subject, server])) {
    spread.set(word, (spread.get(word) ?? 0) + 1);
  }
  const toolsWith = (word: string): number => spread.get(word) ?? 0;
  const divides = (word: string): boolean => word !== '' && toolsWith(word) > 1 && toolsWith(word) < profiles.length;
  return new Map(
    profiles.map(({ tool, subject, server }) => {
      // The first noun owns the rest: an invoice's comments belong with invoices, not with other comments.
      return [tool.name, [...subject, server].find(divides) ?? OTHER];
    }),
  );
}

/** Splits tools by topic, and tries the split on the runs that were traced. */
export function subsetsOf(profiles: Profile[], runs: string[][]): Subset[] {
  const topics = topicsOf(profiles);
  const subsets = new Map<string, { tools: Set<string>; runs: string[][] }>();
  for (const [tool, topic] of topics) {
    const subset = subsets.get(topic) ?? { tools: new Set<string>(), runs: [] };
    subset.tools.add(tool);
    subsets.set(topic, subset);
  }
  for (const run of runs) {
    const listed = run.filter((tool) => topics.has(tool));
    subsets.get(commonest(listed.flatMap((tool) => topics.get(tool) ?? [])) ?? '')?.runs.push(listed);
  }

  return [...subsets].map(([intent, { tools, runs: own }]) => {
    const called = new Map<string, number>();
    for (const tool of own.flat()) increment(called, tool);
    for (const [tool, count] of called) if (count > 1 && count >= own.length * SHARED_SHARE) tools.add(tool);
    const runsCovered = own.filter((run) => run.every((tool) => tools.has(tool))).length;
    return { intent, tools: [...tools], runs: own.length, runsCovered };
  });
}
