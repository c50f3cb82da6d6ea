import type { Kind, Stored } from '../model/records.js';

/** What linking may look up. Whoever provides it notes each question, and links again when an answer changes. */
export interface Directory {
  record<K extends Kind>(kind: K, source: string, id: string): Stored<K> | undefined;
  /** The distinct values that records offer for a term (see `facts.ts`), in order. */
  values(term: string): readonly string[];
}
