import type { ApiContext, Batch } from '../../../src/model/connector.js';
import type { SalesforceConfig } from '../config.js';
import { Collector } from '../mapping/collector.js';
import { cellOf } from '../mapping/json-row.js';
import type { SObject } from '../mapping/objects.js';
import { Row } from '../mapping/row.js';
import { Table } from '../mapping/table.js';
import { API_NOTATION, BadRow } from '../mapping/values.js';
import type { ApiRecord, Client } from './client.js';
import { type FieldPlan, idConditions, select } from './queries.js';

/** An object as this run found it. */
export interface Described {
  object: SObject;
  plan: FieldPlan;
}

/** Turns the API's pages into batches, fetching what their rows cannot do without. */
export class Loader {
  readonly collector: Collector;
  readonly described = new Map<string, Described>();

  constructor(
    readonly context: ApiContext<SalesforceConfig>,
    readonly client: Client,
  ) {
    this.collector = new Collector(context);
  }

  async *load(described: Described, fields: string[], records: ApiRecord[]): AsyncIterable<Batch> {
    if (records.length === 0) return;
    if (described.object.name === 'MessagingSession') await this.fetchEntries(records);
    this.collect(described, fields, records);
    const batch = await this.collector.take();
    // First, so that the cursor which follows the batch covers them too.
    if (this.context.since) yield* this.olderCases(batch);
    yield batch;
  }

  async *loadIds(described: Described, ids: string[]): AsyncIterable<Batch> {
    const { name } = described.object;
    for (const condition of idConditions('Id', ids)) {
      for (const fields of described.plan.lists) {
        for await (const page of this.client.pages(name, select(name, fields, condition))) {
          yield* this.load(described, fields, page.records);
        }
      }
    }
  }

  private collect({ object, plan }: Described, fields: string[], records: ApiRecord[]): void {
    const table = new Table(object, [...fields, ...plan.excluded], this.context.config, API_NOTATION);
    for (const record of records) {
      try {
        this.collector.add(
          new Row(
            table,
            fields.map((field) => cellOf(record[field])),
          ),
        );
      } catch (error) {
        if (!(error instanceof BadRow)) throw error;
        this.collector.skip(object.name, record.Id, error.message);
      }
    }
  }

  private async fetchEntries(sessions: ApiRecord[]): Promise<void> {
    const entries = this.described.get('ConversationEntry');
    const fields = entries?.plan.lists[0];
    if (!entries || !fields) return;
    const ids = sessions.filter((session) => !session.IsDeleted).map((session) => session.Id);
    for (const id of ids) this.collector.conversations.expect(id);
    for (const condition of idConditions('ConversationId', ids)) {
      for await (const page of this.client.pages('ConversationEntry', select('ConversationEntry', fields, condition))) {
        this.collect(entries, fields, page.records);
      }
    }
  }

  /** A new comment does not touch its case, which may lie before `since`. */
  private async *olderCases({ records = [] }: Batch): AsyncIterable<Batch> {
    const cases = this.described.get('Case');
    const ids = records.flatMap((record) => (record.kind === 'comment' && record.ticketId) || []);
    if (!cases || ids.length === 0) return;
    const stored = await this.context.stored.get('ticket', [...new Set(ids)]);
    yield* this.loadIds(
      cases,
      ids.filter((id) => !stored.has(id)),
    );
  }
}
