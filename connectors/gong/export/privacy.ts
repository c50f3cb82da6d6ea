import type { ExportContext } from '../../../src/model/connector.js';
import { callIdOf } from '../mapping.js';
import { type Entry, isJsonFile, jsonEntries } from './json-entries.js';

const MAY_BE_PRIVATE = /is[\s_-]*private\s*"\s*:(?!\s*(?:false|null))/i;

export interface Privacy {
  privateIds: ReadonlySet<string>;
  /** Set when a file that may mark calls as private is unreadable: the calls that are known not to be. */
  publicIds?: ReadonlySet<string>;
}

/** A pass of its own, because a transcript carries no flag and may come before its call. */
export async function findPrivateCalls(context: ExportContext<unknown>): Promise<Privacy> {
  const privateIds = new Set<string>();
  let inDoubt = false;
  for await (const entry of entries(context, MAY_BE_PRIVATE)) {
    if (entry.type === 'broken') inDoubt = true;
    if (entry.type !== 'call' || !entry.isPrivate) continue;
    const id = callIdOf(entry.raw);
    if (id === undefined) inDoubt = true;
    else privateIds.add(id);
  }
  if (!inDoubt) return { privateIds };

  const publicIds = new Set<string>();
  for await (const entry of entries(context)) {
    const id = entry.type === 'call' && !entry.isPrivate ? callIdOf(entry.raw) : undefined;
    if (id !== undefined) publicIds.add(id);
  }
  return { privateIds, publicIds };
}

async function* entries({ input, limits, signal }: ExportContext<unknown>, only?: RegExp): AsyncIterable<Entry> {
  for await (const file of input.files()) {
    signal.throwIfAborted();
    if (isJsonFile(file)) yield* jsonEntries(file, limits, only);
  }
}
