import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Collector } from '../../../connectors/slack/collector.js';
import { Limits } from '../../../src/model/limits.js';
import { SourceRecord } from '../../../src/model/records.js';

const ts = '1705300000.000100';

function collect(values, limits = {}) {
  const collector = new Collector(Limits.parse(limits), new Set());
  for (const value of values) collector.add('C1', value, () => 'item');
  return collector.batch();
}
const messageOf = (...values) => collect(values).records.find(({ kind }) => kind === 'message');
const textOf = (fields) => messageOf({ ts, ...fields }).text;
const section = (...elements) => ({ type: 'rich_text_section', elements });
const words = (text) => ({ type: 'text', text });
const rich = (...elements) => ({ type: 'rich_text', elements });

describe('what a message says', () => {
  it('reads a post that has only an attachment', () => {
    expect(textOf({ text: '', attachments: [{ title: 'Build failed' }] })).toEqual(['Build failed']);
    expect(textOf({ attachments: [{ fallback: 'Only this' }] })).toEqual(['Only this']);
    expect(textOf({ text: '', subtype: 'huddle_thread' })).toEqual(['(huddle)']);
    const attachment = {
      fallback: 'unused',
      pretext: 'CI',
      title: 'Run 7',
      title_link: 'https://ci.example/7',
      text: '2 tests',
      fields: [{ title: 'Retries', value: 0 }],
      blocks: [{ type: 'section', text: { type: 'mrkdwn', text: 'on main' } }],
    };
    expect(textOf({ attachments: [attachment] })).toEqual([
      'CI\nRun 7 (https://ci.example/7)\n2 tests\nRetries: 0\non main',
    ]);
  });

  it('reads a post that has only blocks, of known types or not', () => {
    const blocks = [
      { type: 'header', text: { type: 'plain_text', text: 'a <@U1> & b' } },
      { type: 'section', fields: [{ type: 'mrkdwn', text: 'Plan' }] },
      { type: 'actions', elements: [{ type: 'button', text: { type: 'plain_text', text: 'Snooze' } }] },
      { type: 'not_invented_yet', title: { type: 'plain_text', text: 'New' } },
      rich(section(words('ask '), { type: 'user', user_id: 'U2' })),
    ];
    expect(textOf({ blocks })).toEqual(['a <@U1> & b\nPlan\nNew\nask ', { mention: 'person', id: 'U2' }]);
  });

  it('says once what both text and blocks say, and adds the rest', () => {
    const list = { type: 'rich_text_list', elements: [section(words('one')), section(words('a < b'))] };
    const blocks = [
      rich(section(words('Hi '), { type: 'usergroup', usergroup_id: 'S1' }), list),
      { type: 'context', elements: [{ type: 'mrkdwn', text: 'sent by a workflow' }] },
      { type: 'table', rows: [[{ type: 'raw_text', text: 'one' }, rich(section(words('40')))]] },
    ];
    expect(textOf({ text: '*Hi* <!subteam^S1|@ops>\n1. one\n2. a &lt; b', blocks })).toEqual([
      '*Hi* @ops\n1. one\n2. a < b\nsent by a workflow\none | 40',
    ]);
  });

  it('gives one record whatever the block ids', () => {
    const version = (block_id) => messageOf({ ts, text: 'Hi', blocks: [{ ...rich(section(words('Hi'))), block_id }] });
    expect(version('a1')).toEqual(version('b2'));
  });

  it('names files, hidden ones too, and keeps no URL', () => {
    const files = [
      { name: 'plan.pdf', url_private: 'https://files.example/plan.pdf?t=xoxe-1' },
      { id: 'F1', mode: 'hidden_by_limit' },
    ];
    const record = messageOf({ ts, files });
    expect(record.files).toEqual(['plan.pdf', '(file hidden by the free plan)']);
    expect(JSON.stringify(record)).not.toContain('xoxe');
  });

  it('names a webhook by what it posted as', () => {
    expect(messageOf({ ts, bot_id: 'B1', username: 'Deploys' })).toMatchObject({
      authorId: null,
      authorName: 'Deploys',
    });
    expect(messageOf({ ts, bot_id: 'B1' })).toMatchObject({ authorId: 'B1', authorName: null });
  });

  it('restores the zeros of a time saved as a number', () => {
    expect(messageOf({ ts: 1705300001.0002, thread_ts: 1705300000.0001 })).toMatchObject({
      id: 'C1/1705300001.000200',
      threadId: `C1/${ts}`,
      threadAt: '2024-01-15T06:26:40.000Z',
    });
  });

  it('keeps a message whose incidental fields are odd', () => {
    const record = messageOf({ ts, text: 'Hi', reply_count: 'N/A', thread_ts: '', user_profile: 'Ann' });
    expect(record).toEqual(messageOf({ ts, text: 'Hi' }));
    expect(record.text).toEqual(['Hi']);
  });

  it('refuses what is past a limit, naming its key', () => {
    let block = words('deep');
    for (let level = 0; level < 20_000; level++) block = { type: 'context', elements: [block] };
    const values = [
      { ts, blocks: [block] },
      { ts, text: 'x'.repeat(11) },
    ];
    expect(collect(values, { fieldCharacters: 10 }).skipped.map(({ reason }) => reason)).toEqual([
      expect.stringContaining('limits.nesting'),
      expect.stringContaining('limits.fieldCharacters'),
    ]);
  });

  it('turns any JSON into a valid record or a skip', () => {
    const key = fc.constantFrom('type', 'text', 'elements', 'rows', 'fields', 'url', 'title', 'blocks', 'style', 'ts');
    const values = [
      fc.constantFrom('mrkdwn', 'rich_text_section', 'date', 'image', '<@', ts),
      fc.jsonValue({ maxDepth: 0 }),
    ];
    const node = fc.anything({ key, values, maxDepth: 4 });
    const subtype = fc.constantFrom('tombstone', 'message_changed', 'bot_add', 'bot_message');
    const message = fc.record(
      { ts: fc.constant(ts), subtype, blocks: fc.array(node), attachments: fc.array(node), bot_id: fc.string() },
      { requiredKeys: ['ts'] },
    );
    fc.assert(
      fc.property(fc.oneof(message, node), (value) => {
        const { records, skipped } = collect([value]);
        for (const record of records) SourceRecord.parse(record);
        expect(records.length + skipped.length).toBe(1);
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});

describe('versions of a message', () => {
  const first = { ts, user: 'U1', text: 'first' };
  const logged = { subtype: 'message_changed', ts: '1705300050.000300', original_ts: ts, user: 'U1', text: 'second' };
  const edited = { ...first, text: 'second', edited: { ts: '1705300050.000000' }, files: [{ name: 'a.txt' }] };
  const tombstone = { ts, subtype: 'tombstone', user: 'USLACKBOT', text: 'This message was deleted.' };

  it.each([
    [[first, logged], { text: ['second'], edited: true, authorId: 'U1' }],
    [[first, { subtype: 'message_changed', ts: logged.ts, message: edited }], { text: ['second'], edited: true }],
    [[first, { ...logged, text: 'first', previous: { text: 'first' } }], { text: ['first'], edited: false }],
    [[first, logged, edited], { text: ['second'], files: ['a.txt'] }],
    [[first, { ...edited, edited: { ts: '1705300000.000000' } }], { text: ['second'] }],
    [[first, edited, tombstone], { text: [], files: null, removed: true }],
  ])('keeps the last, in either order (%#)', (values, expected) => {
    expect(messageOf(...values)).toMatchObject({ id: `C1/${ts}`, ...expected });
    expect(messageOf(...values.toReversed())).toEqual(messageOf(...values));
  });

  it.each([{ original_ts: ts }, { deleted_ts: ts }, { original: first }])('reads a logged deletion: %j', (fields) => {
    expect(collect([{ subtype: 'message_deleted', ts: '1705300060.000000', ...fields }])).toEqual({
      records: [],
      skipped: [],
      deleted: [{ kind: 'message', id: `C1/${ts}`, version: '2024-01-15T06:27:40.000Z' }],
    });
  });
});
