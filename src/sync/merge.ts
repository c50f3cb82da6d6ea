import type { Fields, SourceRecord } from '../model/records.js';
import { type RecordRow, RecordState } from '../store/tables.js';

function overlay(under: SourceRecord, over: SourceRecord): SourceRecord {
  const merged: Record<string, unknown> = { ...under };
  for (const [key, value] of Object.entries(over)) {
    if (value === undefined) continue;
    merged[key] = key === 'fields' ? { ...(merged.fields as Fields | undefined), ...(value as Fields) } : value;
  }
  return merged as SourceRecord;
}

export function isOlder(version: string | null | undefined, than: string | null | undefined): boolean {
  return !!version && !!than && version < than;
}

/** The newer version wins, or the later import where there is none. The loser still fills in what the winner lacks. */
export function mergeRecords(stored: SourceRecord, incoming: SourceRecord): SourceRecord {
  if (!isOlder(incoming.version, stored.version)) return overlay(stored, incoming);
  // Laid out in the stored order, so that an old export that adds nothing leaves the same text.
  return stored.kind === 'message' ? stored : overlay(overlay(stored, incoming), stored);
}

/**
 * Whether a record may replace its tombstone. `current` means that it comes from the source as it stands now (an API,
 * a complete listing) and not from an export of unknown age.
 */
export function revives(tombstone: RecordRow, incoming: SourceRecord, current: boolean): boolean {
  if (isOlder(tombstone.version, incoming.version)) return true;
  return current && (tombstone.state === RecordState.vanished || !isOlder(incoming.version, tombstone.version));
}
