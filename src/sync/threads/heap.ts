import { setFlagsFromString } from 'node:v8';

const GROWTH_PERCENT = 40;
const AUTOMATIC = 0;

let users = 0;

/**
 * Where memory is plenty, V8 lets a heap reach four times what is live before it collects. Batches leave so much
 * garbage that this would be most of a sync's memory. The setting is the whole process's, so it ends with the work.
 */
export async function withSmallHeap<T>(work: () => Promise<T>): Promise<T> {
  if (users++ === 0) setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
  try {
    return await work();
  } finally {
    if (--users === 0) setFlagsFromString(`--heap-growing-percent=${AUTOMATIC}`);
  }
}
