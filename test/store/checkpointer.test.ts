import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { startCheckpointer } from '../../src/store/checkpointer.js';
import { openSqliteStore } from '../../src/store/sqlite.js';
import { tempDir, writeFiles } from '../support/files.js';

const MEGABYTE = 2 ** 20;
const PATIENTLY = { timeout: 60_000 };

async function state() {
  const path = join(tempDir(), 'state.sqlite');
  const store = await openSqliteStore(path);
  onTestFinished(() => store.close());
  // Enough for the thread, and too little for a writer's own checkpoint.
  const fill = (digest) =>
    store.transaction(({ blobs }) => blobs.add([{ digest, bytes: Buffer.alloc(52 * MEGABYTE, digest) }]));
  return { path, store, fill };
}

test('moves a long log into the state file, and the log is then used again from its start', PATIENTLY, async () => {
  const { path, store, fill } = await state();
  await fill('a');
  const logSize = statSync(`${path}-wal`).size;
  expect(statSync(path).size).toBeLessThan(MEGABYTE);

  const end = startCheckpointer(path);
  await expect.poll(() => statSync(path).size, PATIENTLY).toBeGreaterThan(52 * MEGABYTE);
  await end();
  await fill('b');
  expect(statSync(`${path}-wal`).size).toBeLessThanOrEqual(logSize);
  expect(Buffer.alloc(52 * MEGABYTE, 'a').equals(await store.blobs.get('a'))).toBe(true);
  await store.checkIntegrity();
});

test('leaves a long read its snapshot, and catches up after it', PATIENTLY, async () => {
  const { path, fill } = await state();
  const reader = new Sqlite(path, { readonly: true });
  const count = () => reader.prepare('select count(*) from blobs').pluck().get();
  reader.exec('begin');
  expect(count()).toBe(0);

  const end = startCheckpointer(path);
  await fill('a');
  await fill('b');
  expect(count()).toBe(0);
  reader.close();
  await expect.poll(() => statSync(path).size, PATIENTLY).toBeGreaterThan(104 * MEGABYTE);
  await end();
});

test('ends quietly when it cannot open the state', async () => {
  const folder = writeFiles(tempDir(), { 'state.sqlite/in-the-way': '' });
  await expect(startCheckpointer(join(folder, 'state.sqlite'))()).resolves.toBeUndefined();
});

test("a transaction waits for another thread's, and then sees what that wrote", PATIENTLY, async () => {
  const { path, store } = await state();
  const locked = new Int32Array(new SharedArrayBuffer(4));
  const holding = `const { path, locked } = require('node:worker_threads').workerData;
    const database = new (require('better-sqlite3'))(path);
    database.exec("begin immediate; insert into entries values ('turns', 'first', '1')");
    Atomics.store(locked, 0, 1);
    Atomics.wait(locked, 0, 1, 500);
    database.exec('commit').close();`;
  new Worker(holding, { eval: true, workerData: { path, locked }, execArgv: [] });
  await expect.poll(() => Atomics.load(locked, 0), PATIENTLY).toBe(1);
  expect(await store.transaction((inside) => inside.entries('turns').get('first'))).toBe(1);
});
