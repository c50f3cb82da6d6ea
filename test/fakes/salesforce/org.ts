import { longSalesforceId } from '../../../src/model/salesforce-id.js';

export type SalesforceRow = Record<string, string | number | boolean | null>;

const DAY = 86_400_000;
const PERSON = 'Name Email Title Phone';
const OWNED = 'OwnerId:reference';

/** Each object's id prefix and the fields it has beside the system's. A row with a further field adds it. */
const OBJECTS = {
  User: ['005', 'Name Email UserType'],
  Group: ['00G', 'Name Email Type'],
  Account: ['001', `Name Type Website ParentId:reference MasterRecordId:reference BillingAddress:address ${OWNED}`],
  Contact: ['003', `${PERSON} AccountId:reference MasterRecordId:reference HasOptedOutOfEmail:boolean`],
  Lead: ['00Q', `${PERSON} Company MasterRecordId:reference ConvertedAccountId:reference`],
  Opportunity: ['006', 'Name AccountId:reference StageName Amount:currency CloseDate:date IsPrivate:boolean'],
  Contract: ['800', 'ContractNumber AccountId:reference Status StartDate:date'],
  Order: ['801', 'OrderNumber AccountId:reference Status'],
  Asset: ['02i', 'Name AccountId:reference Status'],
  Case: ['500', `CaseNumber AccountId:reference Subject Description Status IsClosed:boolean ${OWNED}`],
  CaseComment: ['00a', 'ParentId:reference CommentBody IsPublished:boolean'],
  EmailMessage: ['02s', 'ParentId:reference RelatedToId:reference Subject TextBody HtmlBody Status Incoming:boolean'],
  LiveChatTranscript: ['570', 'CaseId:reference Body StartTime:datetime'],
  MessagingSession: ['0Mw', 'CaseId:reference StartTime:datetime'],
  ConversationEntry: ['0Zy', 'ConversationId:reference ActorName Message EntryType EntryTime:datetime Seq:int'],
  Task: ['00T', 'WhatId:reference WhoId:reference AccountId:reference Subject Description Status'],
  Event: ['00U', 'WhatId:reference Subject StartDateTime:datetime'],
  Note: ['002', 'ParentId:reference Title Body IsPrivate:boolean'],
};
const SYSTEM = 'Id:id CreatedDate:datetime CreatedById:reference SystemModstamp:datetime LastViewedDate:datetime';

const CASCADES = {
  Account: [
    ['Contact', 'AccountId'],
    ['Opportunity', 'AccountId'],
  ],
  Case: [
    ['CaseComment', 'ParentId'],
    ['EmailMessage', 'ParentId'],
  ],
};

export const salesforceTime = (time: Date | number | string) => new Date(time).toISOString().replace('Z', '+0000');

function typeOf(name: string, value: unknown) {
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'number') return 'double';
  return name.endsWith('Id') || /^[0-9a]\w{17}$/.test(String(value)) ? 'reference' : 'string';
}

/** An org's data on a clock that tests move. An object exists once it has a row or is defined. */
export class Org {
  clock = new Date('2024-06-01T12:00:00Z');
  /** `Object` or `Object.Field`: what the user is not allowed to see. */
  readonly hidden = new Set<string>();
  /** Ids of rows that exist but that no query shows: not yet committed, or not shared. */
  readonly invisible = new Set<string>();
  readonly #objects = new Map<
    string,
    { prefix: string; fields: Map<string, string>; rows: Map<string, SalesforceRow> }
  >();
  #serial = 0;

  /** `fields` is a list such as `Name Amount:currency`. */
  define(object: string, fields?: string) {
    let table = this.#objects.get(object);
    if (!table) {
      const [prefix, own] = OBJECTS[object] ?? [`a0${this.#objects.size.toString(36)}`, 'Name'];
      table = { prefix, fields: new Map(), rows: new Map() };
      this.#objects.set(object, table);
      this.define(object, `${SYSTEM} ${own}${['User', 'Group'].includes(object) ? '' : ' IsDeleted:boolean'}`);
    }
    for (const [name, type = 'string'] of fields?.split(' ').map((field) => field.split(':')) ?? [])
      table.fields.set(name, type);
    return table;
  }

  get objects() {
    return [...this.#objects.keys()].filter((object) => !this.hidden.has(object));
  }

  /** Name and type of what the user may see, or nothing if that is not even the object. */
  fields(object: string) {
    if (!this.objects.includes(object)) return undefined;
    return new Map([...this.define(object).fields].filter(([name]) => !this.hidden.has(`${object}.${name}`)));
  }

  rows(object: string) {
    return [...(this.#objects.get(object)?.rows.values() ?? [])].filter((row) => !this.invisible.has(String(row.Id)));
  }

  insert(object: string, values: SalesforceRow = {}) {
    const { prefix, rows } = this.define(object);
    const Id = longSalesforceId(String(values.Id ?? `${prefix}Fk${String(++this.#serial).padStart(10, '0')}`));
    rows.set(Id, { Id, CreatedDate: salesforceTime(this.clock) });
    this.update(Id, { ...values, Id });
    if (values.IsPersonAccount) {
      const { Name, PersonEmail = null } = values;
      this.update(Id, { PersonContactId: this.insert('Contact', { Name, Email: PersonEmail, AccountId: Id }) });
    }
    return Id;
  }

  /** Stamps the row and no other: a child's change does not touch its parent. */
  update(id: string, values: SalesforceRow) {
    const { row, fields } = this.#find(id);
    for (const [name, value] of Object.entries(values)) if (!fields.has(name)) fields.set(name, typeOf(name, value));
    Object.assign(row, { SystemModstamp: salesforceTime(this.clock) }, values);
  }

  delete(id: string, IsDeleted = true) {
    const { object } = this.#find(id);
    const hasCases = this.rows('Case').some((row) => row.AccountId === id && !row.IsDeleted);
    if (IsDeleted && hasCases) throw new Error('An account with cases cannot be deleted.');
    this.update(id, { IsDeleted });
    for (const [child, lookup] of CASCADES[object] ?? []) {
      for (const row of this.rows(child)) if (row[lookup] === id) this.delete(String(row.Id), IsDeleted);
    }
  }

  undelete(id: string) {
    this.delete(id, false);
  }

  hardDelete(id: string) {
    this.#find(id).rows.delete(id);
  }

  /** Live children move to the winner. An earlier loser keeps naming the loser, so merges form a chain. */
  merge(loser: string, winner: string) {
    for (const { rows } of this.#objects.values()) {
      for (const row of rows.values()) {
        const lookups = Object.keys(row).filter((field) => field !== 'Id' && row[field] === loser && !row.IsDeleted);
        for (const field of lookups) this.update(String(row.Id), { [field]: winner });
      }
    }
    this.update(loser, { IsDeleted: true, MasterRecordId: winner });
  }

  /** Moves the clock, and purges what has been in the recycle bin for 15 days. */
  advance(to: Date) {
    this.clock = to;
    for (const { rows } of this.#objects.values()) {
      for (const [id, row] of rows)
        if (row.IsDeleted && +to - Date.parse(String(row.SystemModstamp)) > 15 * DAY) rows.delete(id);
    }
  }

  /** The live rows as a Data Export writes them: a CSV an object, every cell quoted, `1` and `0`, times without a zone. */
  dataExport() {
    const cell = (value, type) => {
      if (type === 'boolean') return value ? '1' : '0';
      return type === 'datetime' && value ? value.slice(0, 19).replace('T', ' ') : String(value ?? '');
    };
    const line = (cells) => `${cells.map((text) => `"${text.replaceAll('"', '""')}"`).join()}\r\n`;
    return Object.fromEntries(
      this.objects.map((object) => {
        const fields = [...(this.fields(object) ?? [])];
        const rows = this.rows(object).filter((row) => !row.IsDeleted);
        const lines = rows.map((row) => line(fields.map(([name, type]) => cell(row[name], type))));
        return [`${object}.csv`, line(fields.map(([name]) => name)) + lines.join('')];
      }),
    );
  }

  #find(id: string) {
    for (const [object, table] of this.#objects) {
      const row = table.rows.get(id);
      if (row) return { object, row, ...table };
    }
    throw new Error(`No row has the id ${id}.`);
  }
}
