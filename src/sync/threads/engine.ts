import { setFlagsFromString } from 'node:v8';

type Setting = [flag: string, during: number, otherwise: number];

/**
 * Where memory is plenty, V8 lets a heap reach four times what is live before it collects. Batches leave so much
 * garbage that this would be most of a sync's memory.
 */
const HEAP: Setting[] = [['heap-growing-percent', 70, 0]];

/**
 * A sync runs many functions for a second or two each. Node 20 has only the slow optimising compiler, which would take
 * a quarter of the CPU time from the two working threads. Later versions lack or need none of these flags.
 */
const COMPILER: Setting[] = [
  ['interrupt-budget', 400_000, 67_584],
  ['max-inlined-bytecode-size-cumulative', 200, 920],
];

/**
 * Node 24 lets each thread's young generation grow to four times Node 20's, which is 200 MB more for two threads. This
 * stops the growth, and starts a new thread at Node 20's size.
 */
const YOUNG: Setting[] = [
  ['semi-space-growth-factor', 1, 2],
  ['min-semi-space-size', 16, 0],
];

/** By V8's major version, since flags come and go. */
const BY_VERSION: Record<string, Setting[]> = { 11: COMPILER, 13: YOUNG };

const SETTINGS = [...HEAP, ...(BY_VERSION[Number.parseInt(process.versions.v8, 10)] ?? [])];

let users = 0;

/** Tunes V8 for work in batches. The settings are the whole process's, so they end with the work. */
export async function withTunedEngine<T>(work: () => Promise<T>): Promise<T> {
  if (users++ === 0) for (const [flag, during] of SETTINGS) setFlagsFromString(`--${flag}=${during}`);
  try {
    return await work();
  } finally {
    if (--users === 0) for (const [flag, , otherwise] of SETTINGS) setFlagsFromString(`--${flag}=${otherwise}`);
  }
}
