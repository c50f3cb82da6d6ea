import type { ApiContext, Batch } from '../../../src/model/connector.js';
import { GreppableError } from '../../../src/model/errors.js';
import { RetriesSpent, WaitTooLong } from '../../shared/request.js';
import type { SalesforceConfig } from '../config.js';
import { isRequired, type SObject, syncedObjects } from '../mapping/objects.js';
import { Changes } from './changes.js';
import { Client } from './client.js';
import { isRefusal, isUnavailable, PullEnded, unavailableReason } from './errors.js';
import { type Described, Loader } from './loader.js';
import { FIELD_LIST_CHARACTERS, planFields } from './queries.js';
import { listAll } from './sweep.js';

/** Deleted rows stay visible for about 15 days, so after a longer gap only a listing can find them. */
const RECYCLE_BIN_MS = 14 * 86_400_000;
/** So many objects in a row without an answer mean that the org is down. */
const SILENT_OBJECTS = 3;
const LOCATOR_RESTARTS = 3;
const SHORTEST_FIELD_LIST = 1000;

/** Runs a query to its end, starting again from its checkpoint when its locator has expired. */
async function* restarting(read: () => AsyncIterable<Batch>): AsyncIterable<Batch> {
  for (let restarts = 0; ; restarts++) {
    try {
      return yield* read();
    } catch (error) {
      if (!isRefusal(error, 'INVALID_QUERY_LOCATOR') || restarts === LOCATOR_RESTARTS) throw error;
    }
  }
}

async function* readDescribed(loader: Loader, described: Described): AsyncIterable<Batch> {
  const { context } = loader;
  const { name, kinds } = described.object;
  let sweep = context.sweep;
  let listed = false;
  for (const list of described.plan.lists.keys()) {
    const changes = await Changes.open(loader, described, list);
    sweep ||= +context.now - (changes.lastFinished ?? +context.now) > RECYCLE_BIN_MS;
    yield* restarting(() => changes.read());
    listed ||= changes.listedAll;
  }
  if (!sweep) return;
  if (!listed) yield* restarting(() => listAll(loader, described));
  yield { complete: kinds.map((kind) => ({ kind, scope: name })) };
}

async function* readObject(loader: Loader, object: SObject): AsyncIterable<Batch> {
  let fields = await loader.client.describe(object.name);
  let describedAgain = false;
  for (let characters = FIELD_LIST_CHARACTERS; ; ) {
    const described = { object, plan: planFields(object, fields, loader.context.config, characters) };
    loader.described.set(object.name, described);
    if (object.kinds.length === 0) return;
    try {
      return yield* readDescribed(loader, described);
    } catch (error) {
      if (isRefusal(error, 'URI_TOO_LONG', 'QUERY_TOO_COMPLICATED') && characters > SHORTEST_FIELD_LIST) {
        characters = Math.floor(characters / 2);
      } else if (isRefusal(error, 'INVALID_FIELD') && !describedAgain) {
        fields = await loader.client.describe(object.name);
        describedAgain = true;
      } else throw error;
    }
  }
}

export async function* pull(context: ApiContext<SalesforceConfig>): AsyncIterable<Batch> {
  const loader = new Loader(context, new Client(context));
  const absent: string[] = [];
  let silent = 0;

  for (const object of syncedObjects(context.config)) {
    const { name } = object;
    const expected = isRequired(object, context.config) || (await context.cursor(name)) !== undefined;
    // Sessions have no text of their own.
    if (name === 'MessagingSession' && !loader.described.has('ConversationEntry')) {
      const reason = 'Its text is in ConversationEntry, which could not be read.';
      if (expected) yield { failed: [{ item: name, reason, lasting: true }] };
      continue;
    }
    try {
      yield* readObject(loader, object);
      silent = 0;
    } catch (error) {
      context.signal.throwIfAborted();
      if (!(error instanceof GreppableError) || error instanceof PullEnded || error instanceof WaitTooLong) throw error;
      silent = error instanceof RetriesSpent ? silent + 1 : 0;
      if (silent === SILENT_OBJECTS) throw error;
      loader.described.delete(name);
      if (!isUnavailable(error)) yield { failed: [{ item: name, reason: error.message }] };
      else if (expected) yield { failed: [{ item: name, reason: unavailableReason(name), lasting: true }] };
      else absent.push(name);
    }
  }

  const skipped = loader.collector.summary();
  if (absent.length > 0) {
    skipped.push({
      item: absent.join(', '),
      reason: 'Not in this org, or not readable by this user.',
      byRule: true,
      count: 0,
    });
  }
  yield { skipped };
}
