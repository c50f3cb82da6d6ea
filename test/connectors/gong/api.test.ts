import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { cleanTree, hoursAfter, workspace } from '../../conformance/harness.js';
import { FakeGong } from '../../fakes/gong.js';
import { gongCall, monologue, NOW } from '../../fakes/gong-data.js';
import { grep } from '../../support/files.js';

let gong;
let site;
beforeEach(async () => {
  gong = await new FakeGong().start();
  site = workspace('gong', gong.service);
});
afterEach(() => gong.server.stop());

const SOON = hoursAfter(NOW, 1);
const NEXT_SWEEP = hoursAfter(NOW, 48);
const has = (text) => grep(site.tree(), text).length > 0;
const errorsOf = (report) => JSON.stringify(report.sources[0].errors);
const expectCleanTree = async () => expect(site.tree()).toEqual(await cleanTree('gong', gong.service));

/** Syncs, expects it to go well, and returns its requests. */
const sync = (options?) => gong.server.during(async () => expect(errorsOf(await site.sync(options))).toBe('[]'));

/** Calls spaced evenly back from an hour ago, oldest first. */
const history = (count, hoursApart) =>
  Array.from({ length: count }, (_, index) =>
    gongCall(`7${index}`, hoursAfter(NOW, -1 - (count - 1 - index) * hoursApart).toISOString()),
  );

describe('what turns up late', () => {
  it('finds a call that appears after a later one, however long ago both were', async () => {
    gong.calls = [gongCall('2', '2024-01-10T10:01:00Z')];
    await sync();
    gong.calls.unshift(gongCall('1', '2024-01-10T10:00:00Z'));
    await sync({ now: SOON });
    expect(has('This is call 1.')).toBe(true);
  });

  it('finds a call uploaded weeks after it took place, by the next sweep', async () => {
    await sync();
    gong.calls.push(gongCall('1', '2025-01-10T10:00:00Z'));
    await sync({ now: NEXT_SWEEP });
    expect(has('This is call 1.')).toBe(true);
  });

  it('is not misled by a call dated in the future', async () => {
    gong.calls.push(gongCall('1', '2031-01-01T00:00:00Z'));
    await sync();
    gong.calls.push(gongCall('2', NOW.toISOString()));
    await sync({ now: SOON });
    expect(has('This is call 2.')).toBe(true);
  });

  it.each(['2025-03-19T10:00:00Z', '2024-06-01T10:00:00Z'])('asks again for the transcript of %s', async (started) => {
    gong.calls.push(gongCall('1', started, { transcript: undefined }));
    await sync();
    await sync({ now: SOON });
    expect(has('Check-in 1')).toBe(true);
    gong.call('1').transcript = [monologue('5', 'Ready at last.')];
    await sync({ now: hoursAfter(NOW, 2) });
    expect(has('Ready at last.')).toBe(true);
    expect(await sync({ now: hoursAfter(NOW, 3) })).toHaveLength(1);
    await expectCleanTree();
  });

  it('keeps a stored transcript that Gong no longer serves', async () => {
    await sync();
    gong.call('106').transcript = undefined;
    await sync({ full: true });
    expect(has('We are also trying Zenflow.')).toBe(true);
  });

  it('fetches a transcript again: at once when trimmed, by a sweep when recent, else with --full', async () => {
    await sync();
    for (const id of ['100', '105', '106']) gong.call(id).transcript = [monologue('5', `Redone ${id}.`)];
    gong.call('106').metaData.duration = 900;
    const redone = () => ['100', '105', '106'].filter((id) => has(`Redone ${id}.`));
    await sync({ now: SOON });
    expect(redone()).toEqual(['106']);
    await sync({ now: NEXT_SWEEP });
    expect(redone()).toEqual(['105', '106']);
    await sync({ now: NEXT_SWEEP, full: true });
    expect(redone()).toEqual(['100', '105', '106']);
  });
});

describe('private calls', () => {
  it('never asks for their transcripts', async () => {
    await sync();
    expect(gong.transcriptsAsked()).toContain('103');
    expect(gong.transcriptsAsked()).not.toContain('104');
    expect(has('Salary review')).toBe(false);
  });

  it('removes a call that turns private, and restores it when it is public again', async () => {
    await sync();
    gong.call('106').metaData.isPrivate = true;
    await sync({ now: SOON });
    expect(has('Zenflow')).toBe(false);
    await expectCleanTree();
    gong.call('106').metaData.isPrivate = false;
    await sync({ now: hoursAfter(NOW, 2) });
    expect(has('We are also trying Zenflow.')).toBe(true);
    await expectCleanTree();
  });

  it('does not fetch an awaited transcript whose call turned private', async () => {
    gong.calls.push(gongCall('1', '2024-06-01T10:00:00Z', { title: 'Awaited', transcript: undefined }));
    await sync();
    Object.assign(gong.call('1'), gongCall('1', '2024-06-01T10:00:00Z', { isPrivate: true }));
    expect(gong.transcriptsAsked(await sync({ now: SOON }))).toEqual([]);
    expect(has('Awaited')).toBe(false);
  });

  it('removes one even when the sync that met it failed later on', async () => {
    await sync();
    gong.call('100').metaData.isPrivate = true;
    gong.pageSize = 2;
    gong.server.fail('server-error', { match: 'extensive', nth: 2, times: Infinity });
    expect((await site.sync({ now: NEXT_SWEEP })).ok).toBe(false);
    gong.server.heal();
    await sync({ now: NEXT_SWEEP });
    expect(has('An upload from long ago.')).toBe(false);
  });
});

describe('sweeps and bounds', () => {
  it('keeps a call whose start time was moved out of the listed range', async () => {
    await sync({ settings: { since: '2025-03-01' } });
    gong.call('105').metaData.started = '2024-03-15T10:00:00Z';
    await sync({ now: NEXT_SWEEP, settings: { since: '2025-03-01' } });
    expect(has('No CRM record knows us.')).toBe(true);
  });

  it('removes nothing when Gong suddenly lists nothing', async () => {
    gong.calls = history(30, 24);
    await sync();
    const before = site.tree();
    gong.calls = [];
    expect(errorsOf(await site.sync({ now: NEXT_SWEEP }))).toContain('--allow-deletes');
    expect(site.tree()).toEqual(before);
  });

  it('reaches back to since, and further once that is moved', async () => {
    await sync({ settings: { since: '2025-03-01' } });
    expect([has('Zenflow'), has('The first twin.')]).toEqual([true, false]);
    await sync({ now: SOON });
    await expectCleanTree();
  });

  it("reads one workspace, and leaves another's calls alone", async () => {
    gong.calls.push(gongCall('1', '2025-03-19T10:00:00Z', { workspaceId: '2' }));
    await sync({ settings: { workspaceId: '2' } });
    expect([has('This is call 1.'), has('Zenflow')]).toEqual([true, false]);
    await sync({ now: NEXT_SWEEP, settings: { workspaceId: '1000000000000000001' } });
    expect([has('This is call 1.'), has('Zenflow')]).toEqual([true, true]);
  });

  it('finishes a backfill, and a sweep, that take several days of allowance', async () => {
    gong.calls = history(150, 50);
    gong.pageSize = 2;
    const daysNeeded = async (firstDay) => {
      for (let day = 0; day < 10; day++) {
        gong.allowance = 50;
        const report = await site.sync({ now: hoursAfter(NOW, 24 * (firstDay + day)) });
        if (report.ok) return day + 1;
        expect(errorsOf(report)).toContain('43200 seconds');
        expect(has('This is call 7149.')).toBe(true);
      }
      throw new Error('It never finished');
    };
    expect(await daysNeeded(0)).toBeGreaterThan(2);
    expect(gong.transcriptsAsked().filter((id) => id === '7100')).toHaveLength(1);
    gong.delete('70');
    expect(await daysNeeded(20)).toBeGreaterThan(1);
    gong.allowance = Infinity;
    await expectCleanTree();
  });
});

describe('answers from Gong', () => {
  it('takes "No calls found" as empty, and any other 404 as a wrong address', async () => {
    gong.calls = [];
    await sync();
    gong.calls = history(1, 1);
    await sync({ now: SOON });
    expect(has('This is call 70.')).toBe(true);
    const report = await site.sync({ now: NEXT_SWEEP, settings: { apiUrl: `${gong.server.url}/wrong` } });
    expect(errorsOf(report)).toMatch(/404.*apiUrl/);
    expect(has('This is call 70.')).toBe(true);
  });

  it('starts a listing again, once, when its cursor expires', async () => {
    gong.pageSize = 2;
    let expiries = 1;
    gong.server.onRequest = ({ body }) => body.includes('"cursor"') && expiries-- > 0 && gong.expireCursors();
    expect((await sync()).filter(({ status }) => status === 400)).toHaveLength(1);
    await expectCleanTree();
    expiries = Infinity;
    expect(errorsOf(await site.sync({ full: true }))).toContain('cursor has expired');
  });

  it('ends a listing that repeats its cursor', async () => {
    gong.server.fail({ body: { records: { cursor: 'same' }, calls: [] } }, { match: 'extensive', times: Infinity });
    expect(errorsOf(await site.sync())).toContain('repeats a page');
  });

  it('shows the errors and request id of a bad request, without trying again', async () => {
    gong.server.fail({ status: 400, body: { requestId: 'abc123', errors: ['bad filter'] } }, { match: 'extensive' });
    expect(errorsOf(await site.sync())).toMatch(/bad filter.*abc123/);
  });

  it('names a missing scope, and does without the one for users', async () => {
    gong.scopes.delete('api:users:read');
    await sync();
    expect(has('Zenflow')).toBe(true);
    gong.scopes.delete('api:calls:read:transcript');
    expect(errorsOf(await site.sync({ full: true }))).toContain('api:calls:read:transcript');
  });

  it('takes a bearer token, and a base URL that ends in the version', async () => {
    await sync({ env: { GONG_ACCESS_TOKEN: gong.bearer }, settings: { apiUrl: `${gong.server.url}/v2/` } });
    await expectCleanTree();
  });

  it('recovers from a hang on a later page', async () => {
    gong.pageSize = 4;
    gong.server.fail('hang', { match: 'extensive', nth: 2 });
    await sync({ requests: { timeoutSeconds: 1, retries: 10 } });
    await expectCleanTree();
  });

  it('stays within three requests a second, and waits when told to', async () => {
    gong.pageSize = 4;
    gong.perSecond = 3;
    const statuses = async (options) => (await sync(options)).map(({ status }) => status);
    expect(await statuses({ settings: { requestsPerSecond: 3 } })).toEqual([200, 200, 200, 200, 200]);
    expect(await statuses({ full: true })).toContain(429);
  });
});

describe('requests', () => {
  it.each([
    [50, 3, 3],
    [500, 11, 7],
  ])('with %i calls stored, one a day', async (count, first, sweep) => {
    gong.calls = history(count, 24);
    expect(await sync()).toHaveLength(first);
    expect(await sync({ now: SOON })).toHaveLength(1);
    gong.calls.push(gongCall('1', SOON.toISOString()));
    expect(await sync({ now: hoursAfter(NOW, 2) })).toHaveLength(2);
    gong.delete('1');
    expect(await sync({ now: NEXT_SWEEP })).toHaveLength(sweep + 1);
  });
});
