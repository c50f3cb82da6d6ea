import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sync } from '../../src/index.js';
import { tempDir, writeFiles } from '../support/files.js';
import { pdfOf } from '../support/pdf.js';
import { account, call, comment, ticket } from '../support/scripted.js';
import { BETA, filesHolding, read, treeOf, ZEPHYR } from './company.js';

const ALL = [...ZEPHYR, ...BETA];

describe('exclude.customers', () => {
  it.each(['A1', 'cust_A1', 'A0', 'www.zephyr.com', 'ZEPHYR'])('keeps out the customer named as %s', async (name) => {
    const tree = await treeOf(ALL, { exclude: { customers: name } });
    expect(filesHolding(tree.dir, 'zephyr')).toEqual([]);
    expect(tree.read()).toEqual((await treeOf(BETA)).read());
  });

  it('gives the same tree in whatever order records arrive', async () => {
    const expected = (await treeOf(BETA)).read();
    const orders = fc.shuffledSubarray(ALL, { minLength: ALL.length });
    await fc.assert(
      fc.asyncProperty(orders, async (records) => {
        const tree = await treeOf(records, { exclude: { customers: ['Zephyr Inc'] } });
        expect(tree.read()).toEqual(expected);
        expect(filesHolding(tree.dir, 'zephyr')).toEqual([]);
      }),
      { seed: 3, numRuns: 8 },
    );
  });

  it('never stores what it can recognise on arrival', async () => {
    const tree = await treeOf([ZEPHYR[0]], { exclude: { customers: ['zephyr.com'] } });
    const report = await tree.put([
      ticket('T5', { accountId: 'A1' }),
      comment('M5', 'T5', 'x'),
      call('K5', ['new@zephyr.com']),
    ]);
    expect(report.sources.map(({ changed, skipped }) => [changed, skipped])).toEqual([
      [0, 2],
      [0, 1],
    ]);
    expect(report.warnings.join()).not.toMatch(/zephyr|T5/);
  });

  it('removes what is stored when added, and reads it again when taken away', async () => {
    const tree = await treeOf(ALL);
    const before = tree.read();
    const { config } = tree;
    tree.config = { ...config, exclude: { customers: ['zephyr.com'] } };
    await tree.run({ crm: [{ cursors: { page: 7 } }] });
    expect(filesHolding(tree.dir, 'zephyr')).toEqual([]);

    tree.config = config;
    let cursor = 'unread';
    const look = async (context) => {
      cursor = await context.cursor('page');
      return {};
    };
    await tree.run({ crm: [look] });
    expect(cursor).toBeUndefined();
    await read(tree, ALL);
    expect(tree.read()).toEqual(before);
  });

  it('does not hand a call with two customers to the one that stays', async () => {
    const tree = await treeOf([...ALL, call('K5', ['eve@zephyr.com', 'al@beta.com'])], {
      exclude: { customers: 'A1' },
    });
    expect(tree.foldersWith('title of K5')).toEqual([]);
  });

  it('takes the children that roll up into it, and no account with a similar name', async () => {
    const others = [account('A2', 'Child', { parentId: 'A1' }), account('A3', 'Zephyr Labs')];
    const tree = await treeOf([...others, ZEPHYR[0]], {
      exclude: { customers: 'Zephyr' },
      customers: { rollUp: 'parent' },
    });
    expect(readdirSync(join(tree.out, 'customers'))).toEqual(['cust_A3']);
  });

  it('warns of an entry that matches nobody', async () => {
    const tree = await treeOf(BETA, { exclude: { customers: ['Zehpyr'] } });
    expect((await read(tree, [])).warnings.join()).toContain('nothing read so far belongs to "Zehpyr"');
  });
});

it.each([
  ['in order', ALL],
  ['backwards', ALL.toReversed()],
])('exclude.emails keeps out a person whose records arrive %s', async (_order, records) => {
  const tree = await treeOf(records, { exclude: { emails: ['Dana Quill <DANA@zephyr.com>'] } });
  expect(filesHolding(tree.dir, 'dana@zephyr')).toEqual([]);
  // A comment signed with a name alone cannot be told from an address.
  expect(JSON.stringify(tree.read()).match(/[\w ]*danaword[\w ]*/g)).toEqual([' zephyr danaword comment']);
  expect(tree.foldersWith('zephyr by eve')).toEqual(['sales/cust_A1']);
});

it("takes a deleted PDF's text out of the state", async () => {
  const cwd = writeFiles(tempDir(), {
    'in/a.pdf': await pdfOf([['marzipan terms', 72, 72]]),
    'in/b.pdf': await pdfOf([['other', 72, 72]]),
  });
  const options = { cwd, env: {}, config: { sources: { documents: { path: 'in' } } } };
  await sync(options);
  expect(filesHolding(join(cwd, '.greppable'), 'marzipan')).not.toEqual([]);
  writeFiles(cwd, { 'in/a.pdf': await pdfOf([['new terms', 72, 72]]) });
  await sync(options);
  expect(filesHolding(cwd, 'marzipan')).toEqual([]);
});

it.skipIf(process.platform === 'win32')(
  'keeps the state readable by its owner alone, while it is open too',
  async () => {
    const tree = await treeOf(BETA);
    const state = join(tree.dir, '.greppable/output');
    const modes = {};
    const look = async (context) => {
      await context.secrets.set('refresh', 'value');
      for (const name of ['.', ...readdirSync(state)]) modes[name] = statSync(join(state, name)).mode & 0o077;
      return {};
    };
    await tree.run({ crm: [look] });
    expect(Object.keys(modes)).toEqual(expect.arrayContaining(['state.sqlite', 'state.sqlite-wal', 'secrets.json']));
    expect(new Set(Object.values(modes))).toEqual(new Set([0]));
  },
);
