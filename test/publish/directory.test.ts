import { mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DirectoryTarget } from '../../src/publish/directory.js';
import { writeNewFolder } from '../../src/publish/draft-folder.js';
import { readTree, tempDir, writeFiles } from '../support/files.js';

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

test('gives up a draft when another writer has made the folder meanwhile', () => {
  const out = writeFiles(tempDir(), { 'acme/theirs': 'theirs' });
  expect(writeNewFolder(join(out, 'acme'), join(out, '.draft'), [fresh('tickets/ours')])).toBe(false);
  expect(everything(out)).toEqual(['acme', 'acme/theirs']);
});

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
