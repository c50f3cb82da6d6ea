const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A wait as `setTimeout` takes it, which would end a longer one at once. */
export const timerMs = (seconds: number): number => Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER_MS);
