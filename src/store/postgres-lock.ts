import { shortHash } from '../model/digest.js';
import { LockedError } from './lock.js';
import { lockNumber, type Place, type Query } from './postgres-connection.js';
import { Superseded } from './postgres-faults.js';

/*
 * The row of `leases` with the empty name says which run holds the state; each other row, which attempt holds one of
 * that run's steps. A connection is admitted only while its rows stand, and whoever replaces a row then ends the
 * connections made under it. So a process that stalls and wakes late can write nothing, and blocks nobody.
 */
export const LEASES_TABLE = `create table if not exists leases
  (name text primary key, run text not null, attempt integer, holder text, expires timestamptz)`;

export interface Lease {
  run: string;
  /** For a run of many processes: how long it holds the state unless renewed. Otherwise its session holds it. */
  seconds?: number | undefined;
  step?: { id: string; attempt: number } | undefined;
}

const statePrefix = ({ schema }: Place): string => `greppable ${shortHash(schema)} `;
const runPrefix = (place: Place, { run }: Lease): string => `${statePrefix(place)}${shortHash(run)} `;
const stepPrefix = (place: Place, lease: Lease): string =>
  `${runPrefix(place, lease)}${shortHash(lease.step?.id ?? '')} `;

export const connectionName = (place: Place, lease: Lease): string =>
  `${stepPrefix(place, lease)}${String(lease.step?.attempt ?? 0).padStart(9, '0')}`;

/** Ends the connections whose names have a prefix and meet a condition, and waits for them to go. */
async function disconnect(query: Query, prefix: string, condition: string, value: string): Promise<void> {
  await query(
    `select pg_terminate_backend(pid, 30000) from pg_stat_activity
     where datname = current_database() and starts_with(application_name, $1) and ${condition}`,
    [prefix, value],
  );
}

/** Takes the state for a run. A run that already has it keeps it. */
export async function takeState(session: Query, place: Place, lease: Lease, holder: string): Promise<void> {
  const current = async (): Promise<{ run: string; holder: string } | undefined> =>
    (await session<{ run: string; holder: string }>(`select run, holder from leases where name = ''`))[0];
  if ((await current())?.run !== lease.run) {
    const taken = await session(
      `insert into leases (name, run, holder, expires)
       select '', $1, $2, now() + make_interval(secs => $3) where pg_try_advisory_lock($4)
       on conflict (name) do update set run = excluded.run, holder = excluded.holder, expires = excluded.expires
       where leases.expires is null or leases.expires < now() returning 1`,
      [lease.run, holder, lease.seconds ?? null, lockNumber(place, 'state')],
    );
    if (taken.length === 0) throw new LockedError(place.label, (await current())?.holder ?? 'another run');
    if (lease.seconds) await session('select pg_advisory_unlock_all()');
  }
  const stillOurs = `exists (select 1 from leases where name = '' and run = $2)`;
  const others = `not starts_with(application_name, '${runPrefix(place, lease)}') and ${stillOurs}`;
  await disconnect(session, statePrefix(place), others, lease.run);
  await session(`delete from leases where run <> $1 and exists (select 1 from leases where name = '' and run = $1)`, [
    lease.run,
  ]);
}

/** Takes a step over from its earlier attempts. */
export async function takeStep(session: Query, place: Place, lease: Lease): Promise<void> {
  if (!lease.step) return;
  await session(
    `insert into leases (name, run, attempt) select $1, run, $3 from leases where name = '' and run = $2
     on conflict (name) do update set attempt = excluded.attempt where leases.attempt < excluded.attempt`,
    [lease.step.id, lease.run, lease.step.attempt],
  );
  await disconnect(
    session,
    stepPrefix(place, lease),
    'application_name collate "C" < $2',
    connectionName(place, lease),
  );
}

/** Throws unless the lease still stands, and renews it. */
export async function confirmLease(query: Query, place: Place, { run, seconds, step }: Lease): Promise<void> {
  const held = await query(
    `update leases set expires = now() + make_interval(secs => $2) where name = '' and run = $1
     and ($3::text is null or exists (select 1 from leases where name = $3 and attempt = $4)) returning 1`,
    [run, seconds ?? null, step?.id ?? null, step?.attempt ?? null],
  );
  if (held.length === 0) throw new Superseded(place.label);
}

export async function releaseState(session: Query, place: Place, lease: Lease): Promise<void> {
  await session('delete from leases where run = $1', [lease.run]);
  await disconnect(session, runPrefix(place, lease), 'application_name <> $2', '');
}
