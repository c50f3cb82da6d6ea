import { z } from 'zod';

/** Start times still to be listed, in Unix seconds. The end is exclusive; `null` has none. */
const Range = z.object({
  from: z.number(),
  to: z.number().nullable(),
  /** Stored calls that it no longer lists are looked for. */
  sweep: z.boolean(),
});
export type Range = z.infer<typeof Range>;

/** The cursor. Gong's own page cursors expire, so progress is kept as the ranges of time that remain. */
export const Plan = z.object({
  /** The earliest start time that is kept current. */
  floor: z.number(),
  /** The latest start time met in a finished range. */
  newest: z.number().nullable(),
  /** In the order they are read. */
  todo: z.array(Range),
  /** `--full` is under way: stored transcripts are fetched again too. */
  refetch: z.boolean(),
  /** Start times of the newest calls that have no transcript yet, by id. */
  awaited: z.array(z.tuple([z.string(), z.number()])),
});
export type Plan = z.infer<typeof Plan>;

export const DAY = 86_400;
const HOUR = 3600;
const GONG_FOUNDED = Date.UTC(2015, 0) / 1000;

export const toSeconds = (time: string | Date): number => Math.floor(new Date(time).getTime() / 1000);
export const toInstant = (seconds: number): string => new Date(seconds * 1000).toISOString();

export function firstPlan(floor: number, refetch: boolean): Plan {
  return { floor, newest: null, todo: [{ from: floor, to: null, sweep: true }], refetch, awaited: [] };
}

/** Recent calls come first, so that a backfill or sweep that takes days does not hold them up. */
export function nextPlan(saved: Plan, run: { floor: number; sweep: boolean; lookbackDays: number }): Plan {
  const floor = Math.min(saved.floor, run.floor);
  const todo = [...saved.todo];
  if (run.sweep && !todo.some((range) => range.sweep)) todo.push({ from: floor, to: null, sweep: true });
  else if (floor < saved.floor) todo.push({ from: floor, to: saved.floor, sweep: false });

  const [first] = todo;
  if (saved.newest !== null || !first) {
    const from = Math.max(floor, Math.floor((saved.newest ?? floor) - run.lookbackDays * DAY));
    if (!first || first.to !== null || first.from > from) todo.unshift({ from, to: null, sweep: false });
  }
  return { ...saved, floor, todo };
}

/** Its newer and its older half, unless it is too short to divide. */
export function halves(range: Range, now: number): Range[] | undefined {
  const end = range.to ?? now;
  const start = Math.max(range.from, GONG_FOUNDED);
  if (end - start < HOUR) return undefined;
  const middle = Math.floor((start + end) / 2);
  return [
    { ...range, from: middle },
    { ...range, to: middle },
  ];
}
