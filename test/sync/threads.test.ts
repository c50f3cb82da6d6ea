import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sync } from '../../src/index.js';
import { memoryInput } from '../../src/input/open.js';
import { Store } from '../../src/store/store.js';
import { syncInMemory } from '../../src/sync/memory.js';
import { readTree, tempDir, writeFiles } from '../support/files.js';
import { TICKETS, ticketExport } from '../support/tickets.js';

const config = { timezone: 'Asia/Tokyo', sources: { salesforce: { export: 'crm' } } };

async function onOneThread(files) {
  const inputs = { salesforce: memoryInput('crm', files) };
  return Object.fromEntries((await syncInMemory({ config, inputs })).files);
}

function workspace() {
  const cwd = tempDir();
  writeFiles(join(cwd, 'crm'), ticketExport());
  const threads = [];
  const onWorker = (worker) => threads.push(worker);
  process.on('worker', onWorker);
  onTestFinished(() => void process.off('worker', onWorker));
  return {
    cwd,
    threads,
    tree: join(cwd, 'output'),
    sync: (options = {}) => sync({ config, cwd, env: {}, ...options }),
  };
}

describe.skipIf(availableParallelism() < 2)('a large queue, shared with a second thread,', () => {
  test('gives the bytes of one thread, also when every file changes its customer', async () => {
    const { cwd, threads, tree, sync } = workspace();
    const { files } = await sync();
    expect(threads).toHaveLength(1);
    expect(readTree(tree)).toEqual(await onOneThread(ticketExport()));
    expect(files.written).toBe(Object.keys(readTree(tree)).length);

    writeFiles(join(cwd, 'crm'), ticketExport(1));
    await sync();
    expect(readTree(tree)).toEqual(await onOneThread(ticketExport(1)));
    expect((await sync()).files).toEqual({ written: 0, removed: 0 });
    expect(threads).toHaveLength(2);
  }, 120_000);

  test('leaves no thread behind when stopped, and the next run finishes it', async () => {
    const { threads, tree, sync } = workspace();
    const stopping = new AbortController();
    const onEvent = ({ step, done }) => step === 'writing files' && done > TICKETS / 4 && stopping.abort();
    await expect(sync({ signal: stopping.signal, onEvent })).rejects.toMatchObject({ name: 'AbortError' });
    expect(threads.map(({ threadId }) => threadId)).toEqual([-1]);

    await sync();
    expect(readTree(tree)).toEqual(await onOneThread(ticketExport()));
  }, 120_000);

  test('has ended its thread by the time that erased data is cleared from the state', async () => {
    const { threads, sync } = workspace();
    await sync();
    const { transaction } = Store.prototype;
    let threadsAtClearing;
    const spy = vi.spyOn(Store.prototype, 'transaction').mockImplementation(function (work) {
      if (new Error().stack.includes('clearLeftovers')) threadsAtClearing = threads.map(({ threadId }) => threadId);
      return transaction.call(this, work);
    });
    onTestFinished(() => spy.mockRestore());
    const exclude = { customers: ['001000000000001'] };
    expect((await sync({ config: { ...config, timezone: 'UTC', exclude } })).ok).toBe(true);
    expect(threadsAtClearing).toEqual([-1, -1]);
  }, 120_000);

  test('reports what either thread found in its way, and a rehearsal starts none', async () => {
    const { threads, tree, sync } = workspace();
    writeFiles(tree, { customers: 'a file where a folder should be' });
    await sync({ dryRun: true });
    expect(threads).toEqual([]);

    const { warnings } = await sync();
    expect(warnings.filter((warning) => /ticket_\d+\.md was not written/.test(warning))).toHaveLength(TICKETS);
    rmSync(join(tree, 'customers'));
    await sync();
    expect(readTree(tree)).toEqual(await onOneThread(ticketExport()));
  }, 120_000);
});

describe.skipIf(availableParallelism() < 2)('the larger of two large exports', () => {
  const padding = (megabytes) => ' '.repeat(megabytes * 2 ** 20);
  const slack = {
    'channels.json': JSON.stringify([{ id: 'C1', name: 'general' }]),
    'general/2024-01-15.json': `[{ "ts": "1705311000.000100", "user": "U1", "text": "Hello" }, { "ts": "soon" }]${padding(6)}`,
  };
  const gong = { 'calls.json': `{ "calls": [{ "metaData": { "id": "1", "title": "Demo" } }] }${padding(5)}` };
  const config = { sources: { slack: { export: 'slack' }, gong: { export: 'gong' } } };

  test('is read by the thread that goes on to share the writing', async () => {
    const { cwd, threads, sync } = workspace();
    writeFiles(join(cwd, 'slack'), slack);
    writeFiles(join(cwd, 'gong'), gong);
    const { files } = await sync({ config: { sources: { ...config.sources, salesforce: { export: 'crm' } } } });
    expect(files.written).toBeGreaterThan(TICKETS);
    expect(threads.map(({ threadId }) => threadId)).toEqual([-1]);
  }, 120_000);

  test('fails alone when its thread dies, and a new thread shares the writing', async () => {
    const { cwd, threads, sync } = workspace();
    writeFiles(join(cwd, 'slack'), slack);
    writeFiles(join(cwd, 'gong'), gong);
    process.once('worker', (worker) => void worker.terminate());
    const report = await sync({ config: { sources: { ...config.sources, salesforce: { export: 'crm' } } } });
    expect(report.sources.filter(({ errors }) => errors.length > 0).map(({ name }) => name)).toEqual(['slack']);
    expect(report.files.written).toBeGreaterThan(TICKETS);
    expect(threads).toHaveLength(2);
  }, 120_000);

  test('is read in the second thread, with the same tree and report, and only once', async () => {
    const { cwd, threads, tree, sync } = workspace();
    writeFiles(join(cwd, 'slack'), slack);
    writeFiles(join(cwd, 'gong'), gong);
    const inputs = { slack: memoryInput(join(cwd, 'slack'), slack), gong: memoryInput(join(cwd, 'gong'), gong) };
    const alone = await syncInMemory({ config, inputs });

    const { sources, warnings } = await sync({ config });
    expect(threads).toHaveLength(1);
    expect(readTree(tree)).toEqual(Object.fromEntries(alone.files));
    expect(sources).toEqual(alone.report.sources);
    expect(warnings).toEqual([expect.stringContaining('2024-01-15.json, message 2')]);

    expect((await sync({ config })).sources.map(({ upToDate }) => upToDate)).toEqual([true, true]);
    expect(threads).toHaveLength(1);
  }, 60_000);
});
