import { posix } from 'node:path';
import { websiteHost } from '../link/domains.js';
import { customerFolder } from '../model/paths.js';
import type { Kind } from '../model/records.js';
import type { Cleanup } from '../privacy/exclude/cleanup.js';
import { customerIdOf } from '../store/links.js';
import type { Store } from '../store/store.js';
import type { Change, Version } from '../sync/changes.js';
import type { Seed } from './seeds.js';

/** Notes what an erasure touches, while the links and the manifest still say where it was shown. */
export class Tally {
  readonly erased: Partial<Record<Kind, number>> = {};
  readonly rewritten = new Set<string>();
  /** Those whose folders showed any of it. */
  readonly customers = new Set<string>();
  readonly documents = new Set<string>();
  private readonly ids: Set<string>;
  private readonly names: Set<string>;
  private readonly documentFolders = new Set<string>();

  constructor(
    private readonly store: Store,
    seed: Seed,
  ) {
    this.ids = new Set(seed.ids);
    this.names = new Set(seed.names);
  }

  readonly witness = async (changes: readonly Change[]): Promise<void> => {
    const versions = changes.map(({ before }) => before as Version);
    for (const { key, before, after } of changes) {
      const { kind } = (before as Version).row;
      if (after) this.rewritten.add(key);
      else this.erased[kind] = (this.erased[kind] ?? 0) + 1;
      if (!after) this.rewritten.delete(key);
    }
    const isCustomer = this.ids.size > 0;
    for (const { record } of versions) {
      if (record.kind === 'document') this.documents.add(record.id);
      if (!isCustomer) continue;
      if (record.kind === 'account' || record.kind === 'lead') this.ids.add(record.id);
      const name = record.kind === 'account' ? websiteHost(record.website) : 'email' in record && record.email;
      if (name) this.names.add(name);
    }
    for (const { owner, alias } of (
      await this.store.links.get(versions.map(({ row }) => row.whole ?? row.key))
    ).values()) {
      const id = customerIdOf(owner);
      if (id) this.customers.add(id);
      if (isCustomer && alias) this.ids.add(alias);
    }
    const documents = versions.flatMap(({ row }) => (row.kind === 'document' ? [row.key] : []));
    for (const { path } of await this.store.manifest.ofParts(documents)) {
      if (path.startsWith('documents/analysis/')) this.documentFolders.add(posix.dirname(path));
    }
  };

  cleanup(traces: string): Cleanup {
    const ids = [...this.ids];
    return {
      folders: [
        ...ids.flatMap((id) => [`customers/${customerFolder(id)}`, `sales/${customerFolder(id)}`]),
        ...Array.from(this.customers, (id) => `sales/${customerFolder(id)}/analysis`),
        ...this.documentFolders,
      ],
      // A short customer number alone could be any amount.
      names: [...this.names, ...ids.map(customerFolder), ...ids.filter((id) => id.length > 5), ...this.documents],
      traces,
    };
  }
}
