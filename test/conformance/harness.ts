import { join } from 'node:path';
import { sync } from '../../src/index.js';
import type { FakeServer } from '../fakes/server.js';
import { readTree, tempDir } from '../support/files.js';

/** A fake service with a little data in it (several pages of each listing), and how to sync from it. */
export interface Service {
  server: FakeServer;
  /** The connector's keys under `sources.<name>`. */
  settings: Record<string, unknown>;
  /** The rest of the config, such as `links`. */
  config?: Record<string, unknown>;
  env: Record<string, string>;
  /** The time of the first sync: later than all of the data. */
  now: Date;
  /** Texts that a full pull must put in the tree. Name one from the last page. */
  expected: string[];
  /** Values that must never be shown, read after the runs, so issued tokens can be among them. */
  secrets(): string[];
  /** Changes a recent record at that time, as an ordinary sync should notice. Returns text that must then appear. */
  edit(at: Date): string;
  /** Deletes a record at that time, as a sweep should notice. Returns text that must then be gone. */
  remove(at: Date): string;
  /** From now on the credentials are refused, and cannot be renewed. */
  expireToken(): void;
}

export const hoursAfter = (time: Date, hours: number) => new Date(time.getTime() + hours * 3_600_000);

const PATIENT = { timeoutSeconds: 60, retries: 3, backoffSeconds: 0.001, maxWaitSeconds: 60 };

/** An empty tree with state of its own. Its `sync` takes `sync()`'s options, and `requests` and `settings`. */
export function workspace(source: string, service: Pick<Service, 'settings' | 'config' | 'env' | 'now'>) {
  const cwd = tempDir();
  const out = join(cwd, 'tree');
  return {
    cwd,
    out,
    sync: ({ requests = {}, settings = {}, ...options } = {}) =>
      sync({
        config: {
          ...service.config,
          sources: {
            [source]: { sweepHours: 24, requests: { ...PATIENT, ...requests }, ...service.settings, ...settings },
          },
        },
        cwd,
        out,
        env: service.env,
        now: service.now,
        ...options,
      }),
    tree: () => readTree(out),
  };
}

/** The tree of one undisturbed first sync. */
export async function cleanTree(source: string, service: Parameters<typeof workspace>[1], now = service.now) {
  const clean = workspace(source, service);
  const report = await clean.sync({ now });
  if (!report.ok) throw new Error(`The clean run failed: ${JSON.stringify(report.sources)}`);
  return clean.tree();
}
