import { z } from 'zod';
import type { ApiContext, Batch, Json } from '../../src/model/connector.js';
import { compareText } from '../../src/model/order.js';
import { PAGE_SIZE, type SlackApi } from './api.js';
import { channelName } from './channels.js';
import { Collector } from './collector.js';
import type { SlackConfig } from './config.js';
import type { Strangers } from './directory.js';
import { type ChannelProgress, progressKey, type Scan, ThreadMarks, threadsKey } from './progress.js';
import { isRefusal } from './refusal.js';
import { earlier, later, Ts, tsBefore } from './ts.js';
import { vanished } from './vanished.js';
import type { WireChannel } from './wire.js';

const DAY = 86_400_000;
/** The lookback ends here however busy the channel is, so that a quiet sync costs one page. */
const LOOKBACK_MESSAGES = PAGE_SIZE;

/** What the channels of one pull share. */
export interface Run {
  context: ApiContext<SlackConfig>;
  api: SlackApi;
  listed: ReadonlySet<string>;
  strangers: Strangers;
  round: number;
}

/** Enough of a message to place it, even when the rest of it cannot be read. */
const Outline = z.object({
  ts: Ts,
  thread_ts: Ts.optional().catch(undefined),
  reply_count: z.number().optional().catch(undefined),
  latest_reply: Ts.optional().catch(undefined),
});
type Outline = z.infer<typeof Outline>;

/** Changes when a reply is added or deleted. Nothing for a message with no replies. */
function threadMark({ ts, thread_ts, reply_count, latest_reply }: Outline): string | undefined {
  const isRoot = (thread_ts ?? ts) === ts && (reply_count === undefined ? thread_ts === ts : reply_count > 0);
  return isRoot ? `${reply_count} ${latest_reply}` : undefined;
}

/** The messages since the last saved position. */
interface Slice {
  collector: Collector;
  seen: Set<string>;
  wholeThreads: Set<string>;
  oldest?: string;
}

/** Brings one channel up to date, saving its position after every page and every thread. */
export class ChannelReader {
  readonly #since: string | undefined;
  readonly #lookback: string;

  constructor(
    private readonly run: Run,
    private readonly channel: WireChannel,
    private progress: ChannelProgress,
  ) {
    const { since, now, config } = run.context;
    this.#since = since === undefined ? undefined : tsBefore(Date.parse(since));
    this.#lookback = tsBefore(now.getTime() - config.lookbackDays * DAY);
  }

  async *read(): AsyncGenerator<Batch> {
    const { round } = this.run;
    const { scan } = this.progress;
    if (scan) yield* this.#scan(scan.round === undefined ? scan : { ...scan, round });

    const { swept, watermark = '', closed } = this.progress;
    const since = this.#since ?? '';
    if (swept?.round !== round || since < (swept.oldest ?? '')) yield* this.#scan({ round, oldest: this.#since });
    else if (!closed || !this.channel.is_archived) {
      yield* this.#scan({ oldest: later(earlier(this.#lookback, watermark), since) || undefined });
    }
  }

  async *#scan(start: Scan): AsyncGenerator<Batch> {
    const { api, context } = this.run;
    const { id: channel } = this.channel;
    const scan = { ...start };
    const marksKey = threadsKey(channel);
    const oldMarks = ThreadMarks.parse(await context.cursor(marksKey));
    const marks: ThreadMarks = {};
    let count = 0;
    let slice = this.#slice();

    const args = (): Record<string, string | undefined> => ({ channel, oldest: scan.oldest, latest: scan.reached });
    for await (const page of api.pages('conversations.history', 'messages', args)) {
      for (const { outline, value } of this.#newestFirst(page, slice)) {
        const { ts } = outline;
        if (scan.reached && ts >= scan.reached) continue;
        scan.newest ??= ts;
        slice.oldest = ts;
        this.#add(slice, ts, value);

        const mark = threadMark(outline);
        const recent = ++count <= LOOKBACK_MESSAGES && ts > this.#lookback;
        if (mark === undefined) slice.wholeThreads.add(ts);
        else if (scan.round === undefined && mark === oldMarks[ts]) marks[ts] = mark;
        else if (scan.round !== undefined || recent || ts > (this.progress.watermark ?? '')) {
          const fetched = await this.#readThread(slice, ts);
          if (fetched && recent) marks[ts] = mark;
          yield await this.#close(slice, scan);
          slice = this.#slice();
        }
      }
      if (slice.oldest || slice.collector.size > 0) yield await this.#close(slice, scan);
      slice = this.#slice();
      const caughtUp = (scan.reached ?? '') <= (this.progress.watermark ?? '');
      if (scan.round === undefined && caughtUp && count >= LOOKBACK_MESSAGES) break;
    }

    const { watermark = '', swept } = this.progress;
    this.progress = {
      watermark: later(scan.newest ?? '', watermark) || undefined,
      swept: scan.round === undefined ? swept : { round: scan.round, oldest: scan.oldest },
      closed: Boolean(this.channel.is_archived) && start.reached === undefined,
    };
    yield { cursors: { [progressKey(channel)]: this.progress, [marksKey]: marks } };
  }

  #slice(): Slice {
    const collector = new Collector(this.run.context.limits, this.run.listed);
    return { collector, seen: new Set(), wholeThreads: new Set() };
  }

  #newestFirst(page: unknown[], slice: Slice): { outline: Outline; value: unknown }[] {
    const entries = page.flatMap((value) => {
      const { data: outline } = Outline.safeParse(value);
      if (!outline) this.#add(slice, 'with no time', value);
      return outline ? [{ outline, value }] : [];
    });
    return entries.sort((a, b) => compareText(b.outline.ts, a.outline.ts));
  }

  #add({ collector, seen }: Slice, ts: string, value: unknown): void {
    seen.add(ts);
    collector.add(this.channel.id, value, () => `#${channelName(this.channel)}, message ${ts}`);
  }

  /** False when Slack no longer finds it. Its stored replies then stay. */
  async #readThread(slice: Slice, ts: string): Promise<boolean> {
    const pages = this.run.api.pages('conversations.replies', 'messages', () => ({ channel: this.channel.id, ts }));
    try {
      for await (const page of pages) {
        for (const { outline, value } of this.#newestFirst(page, slice)) {
          if (outline.ts !== ts) this.#add(slice, outline.ts, value);
        }
      }
    } catch (error) {
      if (isRefusal(error, 'thread_not_found')) return false;
      throw error;
    }
    slice.wholeThreads.add(ts);
    return true;
  }

  /** Turns a slice into a batch, and moves the scan past it. */
  async #close({ collector, seen, wholeThreads, oldest }: Slice, scan: Scan): Promise<Batch> {
    const { context, strangers } = this.run;
    const { id } = this.channel;
    await strangers.introduce(collector, scan.round !== undefined);
    if (!oldest) return collector.batch();

    const gone = await vanished(context.stored, id, { from: oldest, before: scan.reached, seen, wholeThreads });
    scan.reached = oldest;
    const cursors: Record<string, Json> = { [progressKey(id)]: { ...this.progress, scan: { ...scan } } };
    return { ...collector.batch(), deleted: [...collector.deleted, ...gone], cursors };
  }
}
