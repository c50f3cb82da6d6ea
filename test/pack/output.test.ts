import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writePack } from '../../src/pack/write.js';
import { greppable } from '../support/cli.js';
import { readTree, tempDir, writeFiles } from '../support/files.js';

const TREE = {
  'AGENTS.md': 'guide',
  'empty.txt': '',
  'block.txt': 'x'.repeat(512),
  'large.txt': 'é'.repeat(400_000),
  [`documents/${'長'.repeat(60)}/${'n'.repeat(150)}.txt`]: 'long name',
};

function workspace() {
  const cwd = tempDir();
  writeFiles(join(cwd, 'output'), { ...TREE, '.env': 'hidden' });
  return { cwd, pack: (...args) => greppable(['pack', ...args], { cwd }) };
}

test('an archive has the same bytes whenever it is made, and tar reads the whole tree from it', async () => {
  const [first, second] = [workspace(), workspace()];
  utimesSync(join(second.cwd, 'output/AGENTS.md'), 5, 5);
  writeFiles(second.cwd, { 'b.tgz': 'an earlier archive' });
  expect(JSON.parse((await first.pack('--out', 'new/a.tar.gz', '--json')).stdout)).toMatchObject({
    files: 5,
    customerSafe: false,
  });
  await second.pack('--out', 'b.tgz');
  expect(readFileSync(join(second.cwd, 'b.tgz'))).toEqual(readFileSync(join(first.cwd, 'new/a.tar.gz')));

  const unpacked = tempDir();
  execFileSync('tar', ['-xzf', join(second.cwd, 'b.tgz'), '-C', unpacked]);
  expect(readTree(unpacked)).toEqual(TREE);
});

test('an empty directory is filled, not replaced', async () => {
  const { cwd, pack } = workspace();
  const out = join(cwd, 'empty');
  mkdirSync(out);
  const { ino } = statSync(out);
  expect((await pack('--out', 'empty')).stdout).toContain('5 files packed');
  expect([readTree(out), statSync(out).ino, readdirSync(out).length]).toEqual([TREE, ino, 5]);
});

test.each([
  [[], 2, '--out'],
  [['--out', 'output/pack'], 2, 'inside the tree'],
  [['--out', 'link/new/pack.tar.gz'], 2, 'inside the tree'],
  [['--out', '.'], 2, 'not an empty directory'],
  [['--out', 'pack.zip'], 2, '.tar.gz'],
  [['--out', 'pack', '--layout', 'sales'], 2, 'need --customer'],
  [['--out', 'pack', '--call', '1', '--documents'], 2, 'Leave out'],
  [['--out', 'pack', '--customer', 'A'], 1, 'greppable sync'],
  [['--out', 'pack', '--tree', 'nowhere'], 1, 'has no AGENTS.md'],
  [['--out', 'file/pack'], 1, 'give --out another place'],
])('pack %j exits with %i and writes nothing', async (args, status, message) => {
  const { cwd, pack } = workspace();
  symlinkSync('output', join(cwd, 'link'));
  writeFiles(cwd, { file: 'text' });
  const before = readdirSync(cwd, { recursive: true });
  expect(await pack(...args)).toEqual({ status, stdout: '', stderr: expect.stringContaining(message) });
  expect(readdirSync(cwd, { recursive: true })).toEqual(before);
});

test.each(['new', 'empty', 'old.tar.gz'])('a failure on the way leaves %s as it was', async (name) => {
  const dir = writeFiles(tempDir(), { 'old.tar.gz': 'earlier' });
  mkdirSync(join(dir, 'empty'));
  async function* failing() {
    yield { path: 'a/b.txt', content: 'x'.repeat(1_000_000) };
    throw new Error('stopped');
  }
  await expect(writePack({ path: join(dir, name), archive: name.endsWith('.gz') }, failing())).rejects.toThrow(
    'stopped',
  );
  expect([readdirSync(dir, { recursive: true }).sort(), readTree(dir)]).toEqual([
    ['empty', 'old.tar.gz'],
    { 'old.tar.gz': 'earlier' },
  ]);
});
