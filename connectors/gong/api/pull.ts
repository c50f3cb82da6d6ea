import type { ApiContext, Batch } from '../../../src/model/connector.js';
import { Collector } from '../collector.js';
import type { GongConfig } from '../config.js';
import { type Call, callAndTranscript, toPerson } from '../mapping.js';
import { CallReader, IDS_A_REQUEST, inGroups, startOf } from './calls.js';
import { GongClient, MissingScope, USERS } from './client.js';
import { DAY, firstPlan, halves, nextPlan, Plan, type Range, toInstant, toSeconds } from './plan.js';

type Context = ApiContext<GongConfig>;

/** A longer listing is halved, so that a stopped pull repeats no more than this. */
const PAGES_A_RANGE = 10;
/** Some calls never get a transcript. Older ones are left to the sweep. */
const MOST_AWAITED = 1000;

export async function* pull(context: Context): AsyncIterable<Batch> {
  const client = new GongClient(context);
  const key = `calls:${context.config.workspaceId ?? 'all'}`;
  const saved = Plan.safeParse(await context.cursor(key)).data;
  const floor = context.since ? toSeconds(context.since) : 0;
  const plan = saved
    ? nextPlan(saved, { floor, sweep: context.sweep, lookbackDays: context.config.lookbackDays })
    : firstPlan(floor, await hasCalls(context));
  const reader = new CallReader(context, client, new Map(plan.awaited));
  const checkpoint = (): Batch => {
    const awaited = [...reader.awaited].sort((a, b) => b[1] - a[1]).slice(0, MOST_AWAITED);
    return { cursors: { [key]: { ...plan, awaited, refetch: plan.refetch && plan.todo.length > 0 } } };
  };

  if (context.sweep || !saved) yield* users(context, client);
  yield checkpoint();

  for (let [range] = plan.todo; range; [range] = plan.todo) {
    const remainder = yield* readRange(context, reader, plan, range);
    plan.todo = [...remainder, ...plan.todo.slice(1)];
    yield checkpoint();
  }

  // Listed again rather than asked for outright, because one may have turned private since.
  const late = plan.awaited.map(([id]) => id).filter((id) => !reader.met.has(id));
  if (late.length === 0) return;
  for (const id of yield* readByIds(reader, late.slice(0, IDS_A_REQUEST))) reader.awaited.delete(id);
  yield checkpoint();
}

async function hasCalls({ stored }: Context): Promise<boolean> {
  for await (const _ of stored.list({ kind: 'call' })) return true;
  return false;
}

/** Returns the ranges to read in its place: none once it is done. */
async function* readRange(
  context: Context,
  reader: CallReader,
  plan: Plan,
  range: Range,
): AsyncGenerator<Batch, Range[]> {
  const now = toSeconds(context.now);
  const recent = (plan.newest ?? now) - context.config.lookbackDays * DAY;
  const refetch = (call: Call): boolean => plan.refetch || (context.sweep && startOf(call) >= recent);
  const from = toInstant(range.from);
  const to = range.to === null ? undefined : toInstant(range.to);

  let { newest } = plan;
  let first = true;
  const filter = { fromDateTime: from.replace('.000', ''), toDateTime: to?.replace('.000', '') };
  for await (const page of reader.list(filter)) {
    const long = page.cursor !== undefined && page.items.length > 0 && page.total > PAGES_A_RANGE * page.items.length;
    const smaller = first && long ? halves(range, now) : undefined;
    if (smaller) return smaller;
    first = false;

    const { batch, calls } = await reader.read(page, refetch);
    yield batch;
    // A call dated in the future must not carry the watermark past calls that are yet to happen.
    for (const call of calls) newest = Math.max(newest ?? 0, Math.min(startOf(call), now));
  }

  if (range.sweep) {
    const missing: string[] = [];
    for await (const { id } of context.stored.list({ kind: 'call', scope: reader.scope, from, to })) {
      if (!reader.met.has(id)) missing.push(id);
    }
    // Each is asked for by id first: its start time may have been corrected, or the pages may have shifted.
    for (const ids of inGroups(missing, IDS_A_REQUEST)) {
      const gone = yield* readByIds(reader, ids);
      for (const id of gone) reader.awaited.delete(id);
      yield { deleted: gone.flatMap(callAndTranscript) };
    }
  }
  plan.newest = newest;
  return [];
}

/** Returns the ids that Gong no longer knows. */
async function* readByIds(reader: CallReader, callIds: string[]): AsyncGenerator<Batch, string[]> {
  for await (const page of reader.list({ callIds })) yield (await reader.read(page, () => false)).batch;
  return callIds.filter((id) => !reader.met.has(id));
}

/** They tell which email domains are the company's own. Calls are of use without them. */
async function* users(context: Context, client: GongClient): AsyncIterable<Batch> {
  const out = new Collector();
  try {
    for await (const { items } of client.pages(USERS)) {
      for (const raw of items) out.read('a user', () => toPerson(raw));
      yield out.take();
    }
  } catch (error) {
    if (!(error instanceof MissingScope)) throw error;
    context.warn(`Gong's users were not read. ${error.message}`);
  }
}
