import type { ApiContext, Batch } from '../../src/model/connector.js';
import { GreppableError } from '../../src/model/errors.js';
import { WaitTooLong } from '../shared/request.js';
import { SlackApi } from './api.js';
import { ChannelChoice, channelName, toChannel } from './channels.js';
import { inBatches } from './collector.js';
import type { SlackConfig } from './config.js';
import { listChannels, listUsers, Strangers } from './directory.js';
import { dropExcluded } from './excluded.js';
import { ChannelReader, type Run } from './history.js';
import { listedPeople } from './people.js';
import { ChannelProgress, progressKey, Round } from './progress.js';
import { isRefusal, Refusal } from './refusal.js';
import type { WireChannel } from './wire.js';

const NAMES_SHOWN = 10;

/** A fault of one channel or listing, after which the rest can still be read. */
function isLocalFault(error: unknown): error is GreppableError {
  if (error instanceof Refusal) return !error.concernsToken;
  return error instanceof GreppableError && !(error instanceof WaitTooLong);
}

/** A bot is in few of a workspace's channels, and that is a fault only where the config asks for one by name. */
export function isOutOfReach(api: SlackApi, choice: ChannelChoice, channel: WireChannel): boolean {
  return api.isBot && channel.is_member === false && (Boolean(channel.is_archived) || !choice.isNamed(channel));
}

export function namesOf(channels: WireChannel[]): string {
  const names = channels.slice(0, NAMES_SHOWN).map((channel) => `#${channelName(channel)}`);
  return names.join(', ') + (channels.length > NAMES_SHOWN ? ` and ${channels.length - NAMES_SHOWN} more` : '');
}

export async function* pull(context: ApiContext<SlackConfig>): AsyncGenerator<Batch> {
  const api = new SlackApi(context);
  const choice = new ChannelChoice(context.config);
  const channels = await listChannels(api, choice, context.warn);
  for (const warning of choice.unmatched(channels)) context.warn(warning);

  const people = listedPeople(await listUsers(api, context.warn));
  yield* inBatches(people);
  const listed = new Set(people.map(({ id }) => id));

  const last = Round.parse(await context.cursor('sweep'));
  const round = context.sweep && !last.open ? last.number + 1 : last.number;
  if (round !== last.number) yield { cursors: { sweep: { number: round, open: true } } };
  const run: Run = { context, api, listed, strangers: new Strangers(api, context, listed), round };

  const unjoined: WireChannel[] = [];
  for (const channel of channels.filter((each) => !choice.refusal(each))) {
    const saved = await context.cursor(progressKey(channel.id));
    if (saved === undefined && isOutOfReach(api, choice, channel)) unjoined.push(channel);
    else yield* readChannel(run, channel, ChannelProgress.parse(saved));
  }
  yield await dropExcluded(context.stored, choice, channels);
  const reason = 'the app reads only the channels that it has been invited to.';
  yield {
    skipped: unjoined.length > 0 ? [{ item: namesOf(unjoined), reason, byRule: true, count: 0 }] : [],
    cursors: { sweep: { number: round, open: false } },
  };
}

async function* readChannel(run: Run, channel: WireChannel, progress: ChannelProgress): AsyncGenerator<Batch> {
  const item = `#${channelName(channel)}`;
  yield { records: [toChannel(channel)] };
  try {
    yield* new ChannelReader(run, channel, progress).read();
  } catch (error) {
    if (channel.is_archived && isRefusal(error, 'not_in_channel', 'is_archived', 'channel_not_found')) {
      // Archiving removes the app, which is nobody's mistake and must not fail every later run.
      const reason = 'it is archived, so the app can no longer read it. What was stored is kept.';
      yield { skipped: [{ item, reason, byRule: true, count: 0 }] };
    } else if (isLocalFault(error)) {
      // Its own cursor still owes the sweep, so the other channels need not repeat theirs.
      yield { failed: [{ item, reason: error.message, lasting: true }] };
    } else throw error;
  }
}
