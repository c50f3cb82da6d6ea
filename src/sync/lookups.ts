import type { Directory } from '../link/directory.js';
import { keyOf } from '../model/keys.js';
import type { Kind, Stored } from '../model/records.js';
import type { Store } from '../store/store.js';

export interface Resolved<T> {
  value: T;
  /** The record keys and fact terms that it asked for, to be watched. */
  terms: Set<string>;
  warnings: string[];
}

/** What one attempt may ask, and where it reports. */
export interface Attempt {
  directory: Directory;
  warn(message: string): void;
  /** Something was not loaded, so this attempt's result will be thrown away. */
  missed(): boolean;
}

const KEPT = 20_000;

/**
 * Lets pure, synchronous code look things up in the store in bulk. The code runs against what is loaded; whatever it
 * missed is fetched for the whole batch at once, and it runs again. Valid only while no record changes.
 */
export class Lookups {
  private readonly records = new Map<string, Stored | undefined>();
  private readonly facts = new Map<string, readonly string[]>();

  constructor(private readonly store: Store) {}

  /** Saves a round for records that will surely be asked for. */
  async preload(keys: Iterable<string>): Promise<void> {
    const missing = [...new Set(keys)].filter((key) => !this.records.has(key));
    const found = await this.store.records.get(missing);
    for (const key of missing) this.records.set(key, found.get(key));
  }

  async resolve<Item, T>(items: readonly Item[], work: (item: Item, attempt: Attempt) => T): Promise<Resolved<T>[]> {
    const results: Resolved<T>[] = [];
    for (let waiting = [...items.keys()]; waiting.length > 0; ) {
      const missedKeys = new Set<string>();
      const missedTerms = new Set<string>();
      waiting = waiting.filter((index) => {
        const terms = new Set<string>();
        const warnings: string[] = [];
        let missed = false;
        const ask = <V>(known: Map<string, V>, misses: Set<string>, name: string): V | undefined => {
          terms.add(name);
          if (known.has(name)) return known.get(name);
          misses.add(name);
          missed = true;
          return undefined;
        };
        const directory: Directory = {
          record: <K extends Kind>(kind: K, source: string, id: string) =>
            ask(this.records, missedKeys, keyOf(source, { kind, id })) as Stored<K> | undefined,
          values: (term) => ask(this.facts, missedTerms, term) ?? [],
        };
        const value = work(items[index] as Item, {
          directory,
          warn: (message) => warnings.push(message),
          missed: () => missed,
        });
        if (!missed) results[index] = { value, terms, warnings };
        return missed;
      });
      await this.preload(missedKeys);
      for (const [term, values] of await this.store.facts.values([...missedTerms])) this.facts.set(term, values);
    }
    if (this.records.size > KEPT) this.records.clear();
    if (this.facts.size > KEPT) this.facts.clear();
    return results;
  }
}
