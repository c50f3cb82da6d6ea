import { openInput } from '../../src/input/open.js';
import { Limits } from '../../src/model/limits.js';
import { SourceRecord } from '../../src/model/records.js';

/**
 * Runs an export reader alone and collects its batches, validating each record.
 * Options: config, encoding, limits, prune, timezone, and `cache` and `cursors` as Maps to keep between calls.
 */
export async function readExport(connector, path, options = {}) {
  const { config = {}, encoding, prune = false, timezone = 'UTC', cache = new Map(), cursors = new Map() } = options;
  const limits = Limits.parse(options.limits ?? {});
  const input = openInput(path, { encoding, limits });
  const result = { records: [], blobs: [], deleted: [], present: [], complete: [], skipped: [], failed: [] };
  const warnings = [];
  try {
    const batches = connector.readExport({
      config: connector.config.parse(config),
      input,
      prune,
      limits,
      timezone,
      signal: new AbortController().signal,
      cursor: async (key) => cursors.get(key),
      stored: { get: async () => new Map(), async *list() {} },
      cache: { get: async (key) => cache.get(key), set: async (key, value) => void cache.set(key, value) },
      warn: (message) => warnings.push(message),
    });
    for await (const batch of batches) {
      for (const record of batch.records ?? []) SourceRecord.parse(record);
      for (const [key, list] of Object.entries(result)) for (const item of batch[key] ?? []) list.push(item);
      for (const [key, value] of Object.entries(batch.cursors ?? {})) cursors.set(key, value);
    }
  } finally {
    input.close();
  }
  return { ...result, warnings };
}
