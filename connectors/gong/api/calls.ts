import type { ApiContext, Batch } from '../../../src/model/connector.js';
import { filedAt } from '../../../src/model/keys.js';
import { Collector } from '../collector.js';
import type { GongConfig } from '../config.js';
import type { JsonObject } from '../json.js';
import { type Call, callIdOf, isPrivate, toCall, toTranscript } from '../mapping.js';
import { CALLS, type GongClient, type Page, TRANSCRIPTS } from './client.js';
import { toSeconds } from './plan.js';

export const IDS_A_REQUEST = 100;

/** Without `media`, which needs another scope. Trackers name the competitors that were heard. */
const CONTENT = { context: 'Extended', exposedFields: { parties: true, content: { trackers: true } } };

export const callsBody = (filter: JsonObject, { workspaceId }: GongConfig): JsonObject => ({
  filter: { ...filter, workspaceId },
  contentSelector: CONTENT,
});

export function inGroups<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export const startOf = (call: Call): number => toSeconds(filedAt(call) || new Date(0));

/** What changes when a recording is trimmed or its speakers are corrected, and its transcript with it. */
const recordingOf = ({ durationSeconds, parties }: Call): string =>
  JSON.stringify([durationSeconds, parties?.map(({ speakerId }) => speakerId)]);

/** Turns pages of calls into batches, with the transcripts that they lack, and remembers what it met. */
export class CallReader {
  /** Every call listed in this pull, private and unreadable ones too. */
  readonly met = new Set<string>();
  /** Keeps a sweep from deleting calls that came from files or from another workspace. */
  readonly scope: string;

  constructor(
    private readonly context: ApiContext<GongConfig>,
    private readonly client: GongClient,
    /** Start times of calls without a transcript, by id. Kept up to date here. */
    readonly awaited: Map<string, number>,
  ) {
    this.scope = `api:${context.config.workspaceId ?? 'all'}`;
  }

  list(filter: JsonObject): AsyncIterable<Page> {
    return this.client.pages(CALLS, callsBody(filter, this.context.config));
  }

  /** `refetch` picks the calls whose stored transcripts are asked for again. */
  async read(page: Page, refetch: (call: Call) => boolean): Promise<{ batch: Batch; calls: Call[] }> {
    const out = new Collector();
    const calls: Call[] = [];
    for (const raw of page.items) {
      const id = callIdOf(raw);
      if (id !== undefined) {
        const again = this.met.has(id);
        this.met.add(id);
        if (isPrivate(raw)) {
          this.awaited.delete(id);
          out.dropPrivateCall(id);
          continue;
        }
        if (again) continue;
      }
      const map = (): Call => ({ ...toCall(raw, this.context.timezone), scope: this.scope });
      const call = out.read(`call ${id ?? 'without an id'}`, map);
      if (call) calls.push(call);
    }
    for (const group of inGroups(await this.#needingTranscripts(calls, refetch), IDS_A_REQUEST)) {
      await this.#fetchTranscripts(group, out);
    }
    return { batch: out.take(), calls };
  }

  async #needingTranscripts(calls: Call[], refetch: (call: Call) => boolean): Promise<Call[]> {
    const ids = calls.map(({ id }) => id);
    const stored = await this.context.stored.get('call', ids);
    const transcripts = await this.context.stored.get('transcript', ids);
    return calls.filter((call) => {
      const before = stored.get(call.id);
      if (!transcripts.has(call.id)) this.awaited.set(call.id, startOf(call));
      else this.awaited.delete(call.id);
      const changed = !before || recordingOf(before) !== recordingOf({ ...before, ...call });
      return changed || this.awaited.has(call.id) || refetch(call);
    });
  }

  async #fetchTranscripts(calls: Call[], out: Collector): Promise<void> {
    const callIds = calls.map(({ id }) => id);
    const wanted = new Set(callIds);
    for await (const { items } of this.client.pages(TRANSCRIPTS, { filter: { callIds } })) {
      for (const raw of items) {
        const id = callIdOf(raw);
        // A transcript has no privacy flag, so only those that were asked for are kept.
        if (id === undefined || !wanted.delete(id)) continue;
        if (out.read(`transcript ${id}`, () => toTranscript(raw))) this.awaited.delete(id);
      }
    }
  }
}
