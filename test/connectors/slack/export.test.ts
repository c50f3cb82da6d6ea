import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Catalog } from '../../../connectors/slack/export-catalog.js';
import { slack } from '../../../connectors/slack/index.js';
import { memoryInput } from '../../../src/input/open.js';
import { readExport } from '../../support/export.js';
import { tempDir, writeFiles, zipOf } from '../../support/files.js';

const said = (text, second = 0, fields = {}) => ({ user: 'U1', text, ts: `${1705300000 + second}.000100`, ...fields });
const EXPORT = {
  'channels.json': [
    { id: 'C1', name: 'general' },
    { id: 'C2', name: '営業' },
    { id: 'C3', name: 'no-folder' },
  ],
  'groups.json': [{ id: 'G1', name: 'deal-acme' }],
  'mpims.json': [{ id: 'G2', name: 'mpdm-ann--bo--deal-1' }],
  'dms.json': [{ id: 'D1' }],
  'users.json': [{ id: 'U1', real_name: 'Ann Lee' }],
  'integration_logs.json': [{ service_id: 'B1' }],
  'general/2024-01-14.json': [said('root')],
  'general/2024-01-15.json': [said('reply', 9e4, { thread_ts: '1705300000.000100' })],
  '営業/2024-01-14.json': [said('sales')],
  'deal-acme/2024-01-14.json': [said('private'), said('private too', 1)],
  'mpdm-ann--bo--deal-1/2024-01-14.json': [said('group')],
  'D1/2024-01-14.json': [said('direct')],
};

const read = (files, options) => readExport(slack, writeFiles(tempDir(), files), options);
const readZip = (bytes) => readExport(slack, join(writeFiles(tempDir(), { 'x.zip': bytes }), 'x.zip'));
const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, value]) => [folder + path, value]));
const ofKind = ({ records }, wanted) => records.filter(({ kind }) => kind === wanted);
const texts = (result) =>
  ofKind(result, 'message')
    .flatMap(({ text }) => text)
    .sort();
const sorted = ({ records }) => records.toSorted((a, b) => (a.id < b.id ? -1 : 1));

describe('the forms of a Slack export', () => {
  it('gives every day file once and a channel its days in order, past the number that are sorted together', async () => {
    const channels = [
      { id: 'C2', name: 'alpha' },
      { id: 'C1', name: 'beta' },
    ];
    const days = (name) => Array.from({ length: 3000 }, (_, day) => `${name}/${10_000 + day}.json`);
    const files = [...days('alpha'), ...days('beta')].map((path) => [path, '[]']);
    const input = memoryInput('slack', new Map([...files, ['channels.json', JSON.stringify(channels)]]));
    const paths = [];
    for await (const { file } of (await Catalog.read(input, new AbortController().signal)).dayFiles())
      paths.push(file.path);
    expect(paths[0]).toBe('beta/10000.json');
    for (const { name } of channels) expect(paths.filter((path) => path.startsWith(name))).toEqual(days(name));
  });

  it('gives the same records as a folder, a zip in any order, or inside another folder', async () => {
    const plain = await read(EXPORT);
    expect(texts(plain)).toEqual(['reply', 'root', 'sales']);
    const reversed = Object.fromEntries(Object.entries(EXPORT).reverse());
    const rezipped = { ...below('Acme export/', EXPORT), '__MACOSX/Acme export/general/._2024-01-14.json': '\0\x05' };
    for (const files of [reversed, rezipped]) expect(sorted(await readZip(await zipOf(files)))).toEqual(sorted(plain));
  });

  it('reads names as UTF-8 when the zip does not flag them so', async () => {
    const zip = await zipOf(EXPORT);
    for (const [signature, flagsAt] of [
      ['PK\x03\x04', 7],
      ['PK\x01\x02', 9],
    ]) {
      for (let at = zip.indexOf(signature); at >= 0; at = zip.indexOf(signature, at + 1)) zip[at + flagsAt] &= ~8;
    }
    expect(texts(await readZip(zip))).toContain('sales');
  });

  it('matches a folder whose name a Mac has decomposed', async () => {
    const files = { 'channels.json': [{ id: 'C1', name: 'caf\u00e9' }], 'Cafe\u0301/2024-01-14.json': [said('a')] };
    expect(ofKind(await read(files), 'message')).toMatchObject([{ channelId: 'C1' }]);
  });

  it('keeps apart the same-named channels of an Enterprise Grid', async () => {
    const team = (id) => ({ 'channels.json': [{ id, name: 'general' }], 'general/2024-01-14.json': [said(id)] });
    const result = await read({
      'org_users.json': [{ id: 'W1', name: 'ann' }],
      'channels.json': [{ id: 'C0', name: 'shared' }],
      'shared/2024-01-14.json': [said('C0')],
      ...below('teams/a/', team('CA')),
      ...below('teams/b/', team('CB')),
    });
    expect(ofKind(result, 'message').map(({ channelId, text }) => `${channelId} ${text}`)).toEqual([
      'C0 C0',
      'CA CA',
      'CB CB',
    ]);
    expect(ofKind(result, 'person')).toMatchObject([{ id: 'W1' }]);
  });

  it('derives one channel for a folder or a day file on its own', async () => {
    const dir = writeFiles(tempDir(), { 'help/2024-01-14.json': [said('alone')] });
    for (const path of ['', 'help', 'help/2024-01-14.json']) {
      const { records, warnings } = await readExport(slack, join(dir, path));
      expect(records).toMatchObject([{ id: 'folder-help', name: 'help' }, { id: 'folder-help/1705300000.000100' }]);
      expect(warnings).toEqual([expect.stringContaining('channels.json')]);
    }
  });

  it('says so when it is given something else', async () => {
    await expect(read({ 'Account.csv': 'Id\n1' })).rejects.toThrow('is not a Slack export');
  });
});

describe('choosing channels', () => {
  const publicOnes = ['reply', 'root', 'sales'];

  it.each([
    [{ channels: ['*', '**', '?*'] }, publicOnes],
    [{ channels: ['#General'] }, ['reply', 'root']],
    [{ channels: ['d*', '*-*'] }, ['private', 'private too']],
    [{ channels: ['D1', 'mpdm-*'] }, ['direct', 'group']],
    [{ channels: ['dm-*', 'C2'] }, ['direct', 'sales']],
    [{ channels: ['*', 'deal-*'], excludeChannels: ['*-acme', 'C1'] }, ['sales']],
  ])('%j', async (config, expected) => expect(texts(await read(EXPORT, { config }))).toEqual(expected));

  it('counts what it leaves out, and stores not even its name', async () => {
    const { skipped, records } = await read(EXPORT);
    expect(skipped).toMatchObject([
      { item: '#dm-D1', byRule: true, count: 1 },
      { item: '#deal-acme', byRule: true, count: 2 },
      { item: '#mpdm-ann--bo--deal-1', byRule: true, count: 1 },
    ]);
    expect(JSON.stringify(records)).not.toContain('deal');
  });

  it('takes a folder that no list describes for private', async () => {
    const { 'groups.json': _, ...files } = EXPORT;
    const result = await read(files);
    expect(texts(result)).toEqual(publicOnes);
    expect(result.skipped).toContainEqual(expect.objectContaining({ item: '#deal-acme', byRule: false, count: 2 }));
    expect(texts(await read(files, { config: { channels: ['deal-acme'] } }))).toContain('private');
  });

  it('leaves out direct messages that come with no lists', async () => {
    const files = { 'D024BE91L/2024-01-14.json': [said('a')], 'mpdm-a--b-1/2024-01-14.json': [said('b')] };
    expect((await read(files)).records).toEqual([]);
  });

  it('warns of a pattern that matches nothing', async () => {
    const { warnings } = await read(EXPORT, { config: { channels: ['genral'] } });
    expect(warnings).toEqual([expect.stringContaining('"genral"')]);
  });
});

describe('people', () => {
  it("counts only the workspace's own full members as staff", async () => {
    const user = (id, fields) => ({ id, name: id, team_id: 'T1', ...fields });
    const users = [
      user('owner', { is_primary_owner: true }),
      user('guest', { is_restricted: true }),
      user('bot', { is_bot: true }),
      user('USLACKBOT'),
      user('left', { deleted: true }),
      ...['p1', 'p2', 'p3'].map((id) => user(id, { team_id: 'T2' })),
    ];
    const { records } = await read({ 'users.json': users });
    expect(records.filter(({ staff }) => staff).map(({ id }) => id)).toEqual(['owner']);
  });
});

describe('damage and pruning', () => {
  it('names a bad file or message, reads the rest, and never calls that channel complete', async () => {
    const result = await read(
      {
        ...EXPORT,
        'general/2024-01-16.json': '[\n{"url": "?t=xoxe-123" oops',
        'deal-acme/2024-01-16.json': [said('fine', 5), { text: 'when?' }],
      },
      { prune: true, config: { channels: ['*', 'deal-*'] } },
    );
    expect(texts(result)).toEqual(['fine', 'private', 'private too', 'reply', 'root', 'sales']);
    expect(result.failed).toEqual([
      { item: expect.stringContaining('2024-01-16.json'), reason: expect.stringContaining('JSON at line 2') },
    ]);
    expect(JSON.stringify(result)).not.toContain('xoxe');
    expect(result.skipped[0].item).toMatch(/2024-01-16.json, message 2$/);
    expect(result.present).toHaveLength(6);
    expect(result.complete).toEqual([{ kind: 'message', partOf: { kind: 'channel', id: 'C2' } }]);
  });

  it('claims nothing without --prune', async () => {
    expect(await read(EXPORT)).toMatchObject({ present: [], complete: [] });
  });
});
