import { mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { DirectoryTarget } from '../../src/publish/directory.js';
import { readTree, tempDir, writeFiles } from '../support/files.js';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, renameSync: vi.fn(fs.renameSync) };
});

const everything = (dir) => readdirSync(dir, { recursive: true }).sort();
const fresh = (path) => ({ path, content: `new ${path}`, replaces: null });

test('writes what it can of any files into any tree, replaces nothing, and leaves no draft', async () => {
  // So few names that files and folders often want the same one.
  const path = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 4 }).map((names) => names.join('/'));
  const batch = fc.uniqueArray(path, { maxLength: 6 });
  const clash = (one, other) => `${one}/`.startsWith(`${other}/`) || other.startsWith(`${one}/`);

  const property = fc.asyncProperty(fc.array(batch, { minLength: 1, maxLength: 3 }), async (batches) => {
    const out = join(tempDir(), 'tree');
    mkdirSync(out);
    const target = new DirectoryTarget(out);
    const expected = {};
    for (const [round, paths] of batches.entries()) {
      const content = `round ${round}`;
      const stamps = await target.write(paths.map((path) => ({ path, content, replaces: null })));
      const written = paths.filter((_, index) => stamps[index] !== null);
      for (const path of written) {
        expect(expected).not.toHaveProperty([path]);
        expected[path] = content;
      }
      for (const path of paths) expect(Object.keys(expected).some((other) => clash(path, other))).toBe(true);
      expect(stamps.filter(Boolean)).toEqual(await target.stamps(written));
    }
    expect(readTree(out)).toEqual(expected);
    expect(everything(out).filter((name) => name.includes('.tmp'))).toEqual([]);
  });
  await fc.assert(property, { seed: 7, numRuns: 200 });
});

test('makes no new folder behind a link, whether or not that leads anywhere', async () => {
  const [out, outside] = [tempDir(), tempDir()];
  symlinkSync(outside, join(out, 'live'));
  symlinkSync(join(outside, 'missing'), join(out, 'dangling'));
  const stamps = await new DirectoryTarget(out).write(['live/new/a', 'dangling/new/a', 'own/new/a'].map(fresh));
  expect(stamps).toEqual([null, null, expect.any(String)]);
  expect(everything(outside)).toEqual([]);
});

test('keeps an empty folder that is already there, since it may be mounted', async () => {
  const out = tempDir();
  mkdirSync(join(out, 'acme'));
  const { ino } = statSync(join(out, 'acme'));
  await new DirectoryTarget(out).write(['acme/a', 'acme/tickets/b'].map(fresh));
  expect(statSync(join(out, 'acme')).ino).toBe(ino);
  expect(Object.keys(readTree(out))).toEqual(['acme/a', 'acme/tickets/b']);
});

/** Does something just before the first rename, as another writer might. */
function beforeRenaming(action) {
  vi.mocked(renameSync).mockImplementationOnce((from, to) => {
    action(from);
    renameSync(from, to);
  });
}

test('writes into the folder that another writer has made meanwhile', async () => {
  const out = tempDir();
  beforeRenaming(() => writeFiles(out, { 'acme/theirs': 'theirs', 'acme/both': 'theirs' }));
  const stamps = await new DirectoryTarget(out).write(['acme/tickets/ours', 'acme/both'].map(fresh));
  expect(stamps).toEqual([expect.any(String), null]);
  expect(readTree(out)).toEqual({
    'acme/both': 'theirs',
    'acme/theirs': 'theirs',
    'acme/tickets/ours': 'new acme/tickets/ours',
  });
});

test.each([[{}], [{ 'acme/newer': 'newer' }]])(
  'a stalled writer whose draft was removed writes nothing, beside %j',
  async (successors) => {
    const out = tempDir();
    beforeRenaming((draft) => {
      rmSync(draft, { recursive: true });
      writeFiles(out, successors);
    });
    await expect(new DirectoryTarget(out).write([fresh('acme/tickets/stale')])).rejects.toThrow('ENOENT');
    expect(readTree(out)).toEqual(successors);
  },
);

test('clears away the drafts of a killed run at every level, and the folders that this leaves empty', async () => {
  const out = writeFiles(tempDir(), {
    '.greppable-0123456789ab.tmp/acme/profile.json': 'half',
    'sales/.greppable-0123456789ab.tmp/calls/first.md': 'half',
    'index/.greppable-0123456789ab.tmp': 'half',
    'index/.notes.tmp': 'theirs',
  });
  const paths = ['customers/acme/profile.json', 'sales/acme/calls/first.md', 'index/customers.tsv'];
  await new DirectoryTarget(out).discardUnfinished(paths);
  expect(everything(out)).toEqual(['index', 'index/.notes.tmp']);
});
