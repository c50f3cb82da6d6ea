import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect, test } from 'vitest';
import { greppable, MAIN } from '../support/cli.js';
import { readTree, tempDir, writeFiles, zipOf } from '../support/files.js';
import { exportsForTwoThreads, exportsOf } from './company.js';

let args;
let clean;
beforeAll(async () => {
  args = await exportsOf(10);
  const out = join(tempDir(), 'tree');
  await greppable(args(out));
  clean = readTree(out);
});

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', tempDir()]).status === 0;
const NO_STACK = /\n +at |GREPPABLE_DEBUG/;

describe('on a file system of its own', () => {
  /** Syncs with one folder mounted so, and then with room to write, in a private mount namespace. Gives the tree. */
  function failsThenFinishes(args, [, folder, options, message], skip) {
    skip(!canMount, 'needs unshare and user namespaces, to mount a small file system');
    const dir = tempDir();
    mkdirSync(join(dir, folder));
    const script = `mount -t tmpfs -o ${options} none ${folder}; "$@" 2> first.txt; echo $? > status.txt
      mount -o remount,rw,size=100m ${folder}; "$@" && cp -r tree copy`;
    const second = spawnSync('unshare', ['-rm', 'sh', '-c', script, 'sh', process.execPath, MAIN, ...args('tree')], {
      cwd: dir,
    });

    const first = readFileSync(join(dir, 'first.txt'), 'utf8');
    expect([readFileSync(join(dir, 'status.txt'), 'utf8'), first]).toEqual(['1\n', expect.stringMatching(message)]);
    expect(first).not.toMatch(NO_STACK);
    expect(second.status, `${second.stderr}`).toBe(0);
    return readTree(join(dir, 'copy'));
  }

  test.for([
    ['the tree fills its disk', 'tree', 'size=200k', /Cannot update .*The disk is full/],
    ['the state fills its disk', '.greppable', 'size=300k', /The state in .*the disk is full/],
    ['the state fills its disk in the middle of a run', '.greppable', 'size=2m', /The state in .*the disk is full/],
    ['the tree is read-only', 'tree', 'ro', /Cannot update .*read-only/],
    ['the state is read-only', '.greppable', 'ro', /The state in .*cannot be written/],
  ])('%s: a clear message, and the next sync finishes', (fault, { skip }) => {
    expect(failsThenFinishes(args, fault, skip)).toEqual(clean);
  });

  test.for([
    ['the tree fills its disk', 'tree', 'size=8m', /Cannot update .*The disk is full/],
    ['the state fills its disk', '.greppable', 'size=12m', /The state in .*the disk is full/],
  ])('%s while two threads write: the same', async (fault, { skip }) => {
    const large = exportsForTwoThreads();
    const out = join(tempDir(), 'tree');
    await greppable(large(out));
    expect(failsThenFinishes(large, fault, skip)).toEqual(readTree(out));
  });
});

describe('a state that cannot be used leaves the tree alone', () => {
  async function afterSpoiling(spoil) {
    const dir = tempDir();
    const out = join(dir, 'tree');
    await greppable(args(out));
    const file = join(dir, '.greppable/tree/state.sqlite');
    spoil(file);
    const spoilt = readFileSync(file);
    const { status, stderr } = await greppable(args(out));
    expect(status).toBe(1);
    expect(stderr).not.toMatch(NO_STACK);
    expect(readTree(out)).toEqual(clean);
    expect(readFileSync(file).equals(spoilt)).toBe(true);
    return { stderr, dir, out };
  }

  test.each([
    ['overwritten', (bytes) => Buffer.alloc(bytes.length, 'x')],
    ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
    ['scrambled inside', (bytes) => bytes.fill('x', 8192)],
  ])('%s, and the remedy that it names works', async (_how, damage) => {
    const { stderr, dir, out } = await afterSpoiling((file) => writeFileSync(file, damage(readFileSync(file))));
    expect(stderr).toMatch(/damaged.*backup.*--adopt/);
    renameSync(join(dir, '.greppable/tree'), join(dir, 'aside'));
    expect((await greppable([...args(out), '--adopt'])).status).toBe(0);
    expect(readTree(out)).toEqual(clean);
  });

  test('from a newer version', async () => {
    const { stderr } = await afterSpoiling((file) => new Sqlite(file).exec('insert into format values (99)').close());
    expect(stderr).toMatch(/format 99, from a newer greppable.*Upgrade/);
  });
});

describe('input past a limit is refused under a cap on memory and processor time', () => {
  const CASES = 'Id,Subject,Description\n500000000000001AAA,x,';
  test.each([
    ['fileMegabytes', 'gong', async () => ({ 'e.zip': await zipOf({ 'calls.json': Buffer.alloc(270e6, ' ') }) })],
    [
      'fieldCharacters',
      'salesforce',
      async () => ({
        'e.zip': await zipOf({ 'Case.csv': Buffer.concat([Buffer.from(`${CASES}"`), Buffer.alloc(400e6, 'x')]) }),
      }),
    ],
    ['nesting', 'gong', async () => ({ 'calls.json': `{"calls":${'['.repeat(200_000)}${']'.repeat(200_000)}}` })],
    [
      'nesting',
      'slack',
      async () => ({
        'general/2024-01-01.json': `[{"ts":"1.000001","blocks":${'[{"elements":'.repeat(50_000)}[]${'}]'.repeat(50_000)}}]`,
      }),
    ],
  ])('limits.%s in %s', async (key, source, files) => {
    const cwd = tempDir();
    writeFiles(join(cwd, 'in'), await files());
    const command = [
      process.execPath,
      '--max-old-space-size=150',
      MAIN,
      'sync',
      '--strict',
      '--source',
      source,
      '--from',
      'in',
    ];
    const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -t 30; exec "$@"', 'sh', ...command], {
      cwd,
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([1, expect.stringContaining(`limits.${key}`)]);
  });
});
