import type { Stored } from '../../src/model/records.js';
import { localIso } from '../../src/model/time.js';

type Moment = string | null | undefined;

export function isoOrNull(instant: Moment, timezone: string): string | null {
  return instant ? localIso(instant, timezone) : null;
}

/** A time as `frontMatter` takes it. */
export function timeValue(instant: Moment, timezone: string): { time: string } | null {
  return instant ? { time: localIso(instant, timezone) } : null;
}

/** When a call took place: an instant, a bare day, or unknown. */
export function callStart(call: Stored<'call'>): string | null {
  return call.startedAt ?? call.scheduledAt ?? call.day ?? null;
}
