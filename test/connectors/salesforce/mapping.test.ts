import { describe, expect, it } from 'vitest';
import { salesforce } from '../../../connectors/salesforce/index.js';
import { Org } from '../../fakes/salesforce/index.js';
import { sampleExtras, sampleOrg } from '../../fakes/salesforce/sample.js';
import { id, lines, read } from './support.js';

const STAMP = '2024-01-02T09:30:00.000Z';
const rows = (name, header, ...body) => ({ [`${name}.csv`]: lines(header, ...body) });

async function sample(config = {}) {
  const org = new Org();
  const ids = sampleOrg(org);
  sampleExtras(org, ids);
  const result = await read(org.dataExport(), { config });
  return { ...result, ids, of: (scope) => result.records.filter((record) => record.scope === scope) };
}

describe('records', () => {
  it('tells an empty cell from a missing column, and drops noise', async () => {
    const files = rows(
      'Account',
      'ID,WEBSITE,BILLINGCITY,ANNUALREVENUE,Tax_ID__c,Status__c,PhotoUrl',
      `${id('001')},,Oslo,5000.0,007,<p>On <b>trial</b></p>,/x`,
    );
    expect(
      (await read(files, { config: { instanceUrl: 'https://example.my.salesforce.com/' } })).records,
    ).toStrictEqual([
      {
        kind: 'account',
        id: id('001'),
        scope: 'Account',
        url: `https://example.my.salesforce.com/${id('001')}`,
        website: null,
        fields: { AnnualRevenue: '5000', BillingCity: 'Oslo', Website: null, status__c: 'On trial', tax_id__c: '007' },
      },
    ]);
  });

  it('keeps merged accounts and leads as aliases, and deletes the rest', async () => {
    const header = 'Id,IsDeleted,MasterRecordId,SystemModstamp';
    const both = (prefix) => [`${id(prefix)},true,${id(prefix, 9)},${STAMP}`, `${id(prefix, 2)},true,,${STAMP}`];
    const { records, deleted } = await read({
      ...rows('a', header, ...both('001')),
      ...rows('b', header, ...both('00Q')),
    });
    expect(records).toMatchObject([
      { kind: 'account', scope: 'merged', mergedInto: id('001', 9) },
      { kind: 'lead', scope: 'merged', mergedInto: id('00Q', 9) },
    ]);
    expect(deleted).toEqual([
      { kind: 'account', id: id('001', 2), version: STAMP },
      { kind: 'lead', id: id('00Q', 2), version: STAMP },
    ]);
  });

  it('takes an id of zeros and a dash for empty', async () => {
    const header = 'Id,MasterRecordId,ParentId,AnnualRevenue,Name';
    const { records } = await read(rows('Account', header, `${id('001')},000000000000000AAA,000000000000000AAA,-,-`));
    expect(records).toMatchObject([
      { scope: 'Account', mergedInto: null, parentId: null, name: '-', fields: { AnnualRevenue: null } },
    ]);
  });

  it('does not take a login for a name', async () => {
    const { records } = await read(
      rows('User', 'Id,Username,FirstName,LastName', `${id('005')},sam@example.com,Sam,Okafor`),
    );
    expect(records[0].name).toBe('Sam Okafor');
  });

  it('gives a converted lead its account', async () => {
    const { records } = await read(
      rows('Lead', 'Id,FirstName,LastName,ConvertedAccountId', `${id('00Q')},Lee,Park,${id('001')}`),
    );
    expect(records).toMatchObject([{ kind: 'lead', name: 'Lee Park', accountId: id('001') }]);
  });

  it.each([
    ['New', false, 'open'],
    ['Unresolved', false, 'open'],
    ['Waiting on Customer', false, 'pending'],
    ['Erledigt', true, 'resolved'],
    ['Resolved', false, 'resolved'],
  ])('takes a case that is %s (closed: %s) as %s', async (label, closed, status) => {
    const { records } = await read(rows('Case', 'Id,Status,IsClosed', `${id('500')},${label},${closed}`));
    expect(records).toMatchObject([{ status, sourceStatus: label, audience: 'customer' }]);
  });

  it('publishes only what says that it is published', async () => {
    const { of } = await sample();
    expect(of('CaseComment').map((comment) => comment.published)).toEqual([true, true, false]);
    expect(of('EmailMessage')).toMatchObject([
      { kind: 'comment', published: true, body: 'A fix is rolling out', to: ['dana@acme.test'] },
      { kind: 'comment', published: false },
      { kind: 'activity', type: 'email', about: { kind: 'opportunity' } },
    ]);
    expect((await read(rows('c', 'Id,CommentBody', `${id('00a')},Hi`))).records[0].published).toBe(false);
  });

  it('tells the speakers of chats apart', async () => {
    const { of } = await sample();
    expect(of('LiveChatTranscript')[0].turns).toEqual([
      { speaker: 'Sam', text: 'How can I help?', at: '2024-06-01T12:00:02.000Z' },
      { speaker: 'Dana', text: 'The page spins', at: '2024-06-01T12:01:05.000Z' },
    ]);
    expect(of('MessagingSession')[0].turns.map((turn) => turn.text)).toEqual(['Still spinning', 'Try once more']);
  });

  it('knows staff from portal users, and the person in a person account', async () => {
    const { of, ids } = await sample();
    expect([...of('User'), ...of('Group')].map((person) => person.staff)).toEqual([true, false, true]);
    expect(of('Contact')[0]).toMatchObject({ accountId: ids.person, name: 'Ines Faro', email: 'ines@faro.test' });
  });

  it('leaves private records out, and removes them if stored', async () => {
    const { records, skipped, deleted } = await sample();
    expect(JSON.stringify(records)).not.toContain('Secret side deal');
    expect(skipped).toContainEqual({ item: 'Opportunity', reason: 'Marked private.', byRule: true, count: 1 });
    expect(deleted).toMatchObject([{ kind: 'opportunity' }]);
  });

  it('turns HTML into unwrapped text, however deep it nests', async () => {
    const sentence = 'word '.repeat(60).trim();
    const html = `<style>p{}</style><h1>Hi</h1><table><tr><td>Total</td><td>5&nbsp;&euro;</td></tr></table><p>${sentence}</p>`;
    const { records } = await read(
      rows('e', 'Id,HtmlBody', `${id('02s')},${html}`, `${id('02s', 2)},Top${'<div>'.repeat(20_000)}`),
    );
    expect(records[0].body.split(/\n+/)).toEqual(['Hi', expect.stringMatching(/^ ?Total +5 € ?$/), sentence]);
    expect(records[1].body).toContain('Top');
  });
});

describe('config', () => {
  it('reads an object that only a mapping names', async () => {
    const { of, ids } = await sample({ fields: { plan: { object: 'Subscription__c', field: 'Tier__c' } } });
    expect(of('Subscription__c')).toMatchObject([
      { kind: 'object', accountId: ids.acme, fields: { tier__c: 'Platinum' } },
    ]);
  });

  it('follows one of two account lookups only when told which', async () => {
    const files = rows('licenses', 'Id,Reseller__c,EndUser__c', `${id('a01')},${id('001')},${id('001', 2)}`);
    const accountOf = async (entry) => (await read(files, { config: { objects: [entry] } })).records[0].accountId;
    expect(await accountOf('License__c')).toBeNull();
    expect(await accountOf({ object: 'License__c', account: 'EndUser__c' })).toBe(id('001', 2));
  });

  it('empties excluded fields, under an API name or a label', async () => {
    const files = {
      ...rows('a', 'Account ID,Account Name,Account Phone,Tax ID,Description', `${id('001')},Acme,555,77,Kept`),
      ...rows('b', 'Id,Description,Status', `${id('500')},Gone,New`),
    };
    const { records } = await read(files, {
      config: { excludeFields: ['phone', 'Tax_ID__c', 'Case.Description', 'Status__c'] },
    });
    expect(records).toMatchObject([
      { fields: { Phone: null, 'tax id': null, Description: 'Kept' } },
      { description: null, sourceStatus: 'New' },
    ]);
  });

  it.each([{ objects: ['Case WHERE'] }, { excludeFields: ['Note.IsPrivate'] }, { instanceUrl: 'http://example.com' }])(
    'refuses %j',
    (config) => {
      expect(salesforce.config.safeParse(config).success).toBe(false);
    },
  );
});
