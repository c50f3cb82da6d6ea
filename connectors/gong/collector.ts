import type { Batch } from '../../src/model/connector.js';
import { GreppableError } from '../../src/model/errors.js';
import type { SourceRecord } from '../../src/model/records.js';
import { callAndTranscript } from './mapping.js';

/** A transcript can be a thousand times the size of a call, so a batch is bounded by its text too. */
const BATCH = { items: 1000, characters: 2_000_000 };

type Lists = Required<Pick<Batch, 'records' | 'deleted' | 'skipped' | 'failed'>>;
const emptyLists = (): Lists => ({ records: [], deleted: [], skipped: [], failed: [] });

/** Gathers the next batch, for the API and for exports alike. */
export class Collector {
  batch = emptyLists();
  #characters = 0;

  get full(): boolean {
    const { records, skipped, failed } = this.batch;
    return records.length + skipped.length + failed.length >= BATCH.items || this.#characters >= BATCH.characters;
  }

  take(): Lists {
    const { batch } = this;
    this.batch = emptyLists();
    this.#characters = 0;
    return batch;
  }

  /** Maps one record. One that cannot be read is named as skipped, and costs no other. */
  read<R extends SourceRecord>(item: string, map: () => R | undefined): R | undefined {
    try {
      const record = map();
      if (!record) return undefined;
      this.#characters += spokenCharacters(record);
      this.batch.records.push(record);
      return record;
    } catch (error) {
      if (!(error instanceof GreppableError)) throw error;
      this.batch.skipped.push({ item, reason: error.message });
      return undefined;
    }
  }

  dropPrivateCall(id: string): void {
    this.batch.deleted.push(...callAndTranscript(id));
    this.batch.skipped.push({ item: `call ${id}`, reason: 'it is private in Gong', byRule: true });
  }
}

function spokenCharacters(record: SourceRecord): number {
  let characters = 0;
  if (record.kind !== 'transcript') return characters;
  for (const { sentences } of record.turns) for (const { text } of sentences) characters += text.length;
  return characters;
}
