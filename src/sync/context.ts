import type { Config, SourceSettings } from '../config/load.js';
import type { ApiContext, Json, KeyValues, SourceContext } from '../model/connector.js';
import { keyOf } from '../model/keys.js';
import type { Kind, RecordOf, Stored } from '../model/records.js';
import { cursorsOf } from './cursors.js';
import type { Run } from './run.js';

function withoutSource<K extends Kind>({ source: _source, ...record }: Stored<K>): RecordOf<K> {
  return record as unknown as RecordOf<K>;
}

export function sourceContext(run: Run, source: SourceSettings, full: boolean): SourceContext<unknown> {
  const { store, config, signal } = run;
  const { name } = source;
  return {
    config: source.config,
    limits: config.limits,
    timezone: config.timezone,
    signal,
    cursor: async (key) => (full ? undefined : cursorsOf(store, name).get(key)),
    stored: {
      async get<K extends Kind>(kind: K, ids: readonly string[]) {
        const records = await store.records.get<K>(ids.map((id) => keyOf(name, { kind, id })));
        return new Map(Array.from(records.values(), (record) => [record.id, withoutSource(record)]));
      },
      async *list(selection) {
        for await (const page of store.records.list(name, selection)) yield* page.map(withoutSource);
      },
    },
    cache: store.entries<Json>(`cache:${name}`),
    warn: (message) => run.warn(`${name}: ${message}`),
  };
}

export interface ApiOptions {
  now: Date;
  full: boolean;
  sweep: boolean;
  secrets: KeyValues<string>;
}

export function apiContext(run: Run, source: SourceSettings, options: ApiOptions): ApiContext<unknown> {
  const { now, full, sweep, secrets } = options;
  return {
    ...sourceContext(run, source, full),
    env: run.config.env,
    now,
    sweep,
    since: source.since,
    requests: source.requests,
    secrets: {
      get: (key) => secrets.get(`${source.name}:${key}`),
      set: (key, value) => secrets.set(`${source.name}:${key}`, value),
    },
  };
}

export function hasCredentials({ connector, config }: SourceSettings, env: Config['env']): boolean {
  return connector.credentials?.present(env, config) ?? true;
}

/** How to give a source something to read: both routes, where it has both. */
export function routesTo({ name, connector }: SourceSettings): string {
  const key = connector.readsFolder ? 'path' : 'export';
  const routes = [
    ...(connector.pull
      ? [`to use its API, set ${connector.credentials?.hint ?? 'its credentials'} (in the environment or .env)`]
      : []),
    ...(connector.readExport
      ? [
          `to read ${connector.readsFolder ? 'a folder' : 'an export'}, run with --source ${name} --from PATH or set sources.${name}.${key}`,
        ]
      : []),
  ];
  return routes.join('; or, ');
}
