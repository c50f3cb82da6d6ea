import type { SourceContext } from '../../src/model/connector.js';
import type { RecordRef } from '../../src/model/records.js';
import { instantOf, millisecondsOf, tsOfId } from './ts.js';

/** A stretch of history that was just read without a gap or an error. */
export interface Stretch {
  /** The oldest message that Slack returned: anything earlier may merely be hidden by the plan. */
  from: string;
  /** Exclusive. Without it the stretch runs to the present. */
  before: string | undefined;
  /** The `ts` of every message returned, replies included. */
  seen: ReadonlySet<string>;
  /** Roots whose replies are all in `seen`. */
  wholeThreads: ReadonlySet<string>;
}

/** The stored messages of a stretch that Slack no longer has. */
export async function vanished(
  stored: SourceContext<unknown>['stored'],
  channelId: string,
  { from, before, seen, wholeThreads }: Stretch,
): Promise<RecordRef[]> {
  const messages = stored.list({
    kind: 'message',
    partOf: { kind: 'channel', id: channelId },
    // Stored times end at the millisecond, so these bounds are wide and the exact ones follow.
    from: instantOf(from),
    ...(before && { to: new Date(millisecondsOf(before) + 1).toISOString() }),
  });
  const roots = new Set<string>();
  const replies: { id: string; root: string }[] = [];
  const gone: string[] = [];
  for await (const { id, threadId } of messages) {
    const root = tsOfId(threadId ?? id);
    if (root < from || (before && root >= before) || seen.has(tsOfId(id))) continue;
    if (threadId) replies.push({ id, root });
    else {
      roots.add(root);
      gone.push(id);
    }
  }
  // A root with replies leaves a tombstone, so one that is simply gone had none left.
  for (const { id, root } of replies) if (wholeThreads.has(root) || roots.has(root)) gone.push(id);
  return gone.map((id) => ({ kind: 'message', id }));
}
