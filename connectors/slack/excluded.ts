import type { Batch, SourceContext } from '../../src/model/connector.js';
import type { ChannelChoice } from './channels.js';
import { progressKey, threadsKey } from './progress.js';
import type { WireChannel } from './wire.js';

/**
 * Removes the stored channels that `excludeChannels` matches, by their stored name or by the one they have now.
 * A channel that is merely no longer chosen stays.
 */
export async function dropExcluded(
  stored: SourceContext<unknown>['stored'],
  choice: ChannelChoice,
  current: WireChannel[],
): Promise<Batch> {
  const excluded = new Set(current.filter((channel) => choice.excludes(channel)).map(({ id }) => id));
  const channels: { kind: 'channel'; id: string }[] = [];
  for await (const { kind, id, name } of stored.list({ kind: 'channel' })) {
    if (excluded.has(id) || choice.excludes({ id, name })) channels.push({ kind, id });
  }
  const keys = channels.flatMap(({ id }) => [progressKey(id), threadsKey(id)]);
  return {
    deleted: channels,
    complete: channels.map((partOf) => ({ kind: 'message', partOf })),
    cursors: Object.fromEntries(keys.map((key) => [key, null])),
  };
}
