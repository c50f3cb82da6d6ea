import { expect, it } from 'vitest';
import { id, read } from './support.js';

const record = (type, referenceId, values) => ({ attributes: { type, referenceId }, ...values });
const tree = (name, status = 'New', prefix = '') => ({
  [`${prefix}Account.json`]: { records: [record('Account', 'AccountRef1', { name })] },
  [`${prefix}A_Case.json`]: {
    records: [record('Case', 'CaseRef1', { accountId: '@AccountRef1', Subject: '@AccountRef1', Status: status })],
  },
  [`${prefix}plan.json`]: [{ sobject: 'Account', files: ['Account.json'] }],
});
const idsOf = async (files) => (await read(files)).records.map((found) => found.id);

it('resolves references between files, and only in lookups', async () => {
  const { records, skipped } = await read(tree('Acme'), {
    config: { instanceUrl: 'https://example.my.salesforce.com' },
  });
  const [ticket, account] = records;
  expect(skipped).toEqual([]);
  expect(account).toMatchObject({ id: expect.stringMatching(/^001\w{15}$/), name: 'Acme' });
  expect(ticket).toMatchObject({
    id: expect.stringMatching(/^500\w{15}$/),
    accountId: account.id,
    subject: '@AccountRef1',
  });
  expect(ticket).not.toHaveProperty('url');
});

it('derives ids that survive a move or a changed case, and differ between exports', async () => {
  const acme = await idsOf(tree('Acme'));
  expect(await idsOf(tree('Acme', 'Closed', 'moved/'))).toEqual(acme);
  const globex = await idsOf(tree('Globex'));
  expect(new Set([...acme, ...globex]).size).toBe(4);
  expect(await idsOf({ ...tree('Acme', 'New', 'a-'), ...tree('Globex', 'New', 'b-') })).toEqual([...acme, ...globex]);
});

it('warns of a reference to a file that is missing', async () => {
  const { records, warnings } = await read({ 'Case.json': tree('Acme')['A_Case.json'] });
  expect(records[0]).not.toHaveProperty('accountId');
  expect(warnings[0]).toContain('@AccountRef1');
});

it('links nested records to what they are nested in', async () => {
  const comments = { records: [record('CaseComment', 'C', { CommentBody: 'Hi', IsPublished: true })] };
  const cases = {
    records: [record('Case', 'B', { CaseComments: comments, Tasks: { records: [record('Task', 'T', {})] } })],
  };
  const files = { 'tree.json': { records: [record('Account', 'A', { Name: 'Acme', Cases: cases })] } };
  const [account, ticket, comment, task] = (await read(files)).records;
  expect(ticket.accountId).toBe(account.id);
  expect(comment).toMatchObject({ ticketId: ticket.id, published: true });
  expect(task.about).toEqual({ kind: 'ticket', id: ticket.id });
  expect((await read(files, { limits: { nesting: 2 } })).failed[0].reason).toContain('limits.nesting');
});

it('reads saved query pages, with ids from their URLs, and names a bad record', async () => {
  const attributes = (type, of) => ({ type, url: `/services/data/v62.0/sobjects/${type}/${of}` });
  const contact = {
    attributes: attributes('Contact', id('003')),
    Name: 'Dana',
    Account: { attributes: attributes('Account', id('001')) },
  };
  const page = { totalSize: 2, done: true, records: [contact, null] };
  for (const json of [page, { status: 0, result: page }, [page], page.records]) {
    const { records, skipped } = await read({ 'page.json': json });
    expect(records).toMatchObject([{ kind: 'contact', id: id('003'), name: 'Dana', accountId: id('001') }]);
    expect(skipped).toMatchObject([{ item: expect.stringContaining('record 2') }]);
  }
});
