import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COLUMNS } from '../../layouts/overview/indexes.js';
import { tsv } from '../../layouts/shared/tsv.js';
import { tempDir, writeFiles } from '../support/files.js';

export const ACME = '001A000001abcdeIAA';
export const ACME_FOLDER = `customers/cust_${ACME}`;
export const ACME_SALES = `sales/cust_${ACME}`;

export const CUSTOMER_ROWS = [
  [ACME, 'Acme', 'Enterprise', 'Active', 'DE 123.456-789', 'acme.example', ACME_FOLDER, ACME_SALES],
  ['globex', 'Globex HIDDEN', 'Starter', 'Churned', '+44-77', 'globex.example', 'customers/cust_globex', ''],
  ['lead1', 'Initech HIDDEN', '', '', '', '', '', 'sales/cust_lead1'],
];

export const customersIndex = (rows) => tsv(COLUMNS.customers, rows);

/** A tree in a folder of its own. The word HIDDEN marks all that Acme must never see. */
export function smallTree(files = {}) {
  const home = writeFiles(tempDir(), { 'outside.txt': 'HIDDEN on the host\n' });
  return writeFiles(join(home, 'tree'), {
    'AGENTS.md': 'HIDDEN guide\n',
    'index/customers.tsv': customersIndex(CUSTOMER_ROWS),
    'index/contacts.tsv': tsv(COLUMNS.contacts, [
      ['Maria@acme.example', 'Maria Lopez', 'CFO', ACME, 'Acme', 'c1'],
      ['maria@acme.example', 'Maria Lopez', 'CFO', ACME, 'Acme', 'c2'],
      ['adviser@example.org', 'Sam', '', ACME, 'Acme', 'c3'],
      ['adviser@example.org', 'Sam', '', 'globex', 'Globex HIDDEN', 'c4'],
      ['nobody@example.org', 'No Account', '', '', '', 'c5'],
    ]),
    'index/leads.tsv': tsv(COLUMNS.leads, [['lead1', 'Bill', 'Initech', 'bill@initech.example', 'sales/cust_lead1']]),
    'index/aliases.tsv': tsv(COLUMNS.aliases, [['acme.example', ACME]]),
    [`${ACME_FOLDER}/profile.json`]: '{\n  "name": "Acme",\n  "plan": "Enterprise"\n}\n',
    [`${ACME_FOLDER}/billing.json`]: { address: null, invoices: [{ number: 'A-1', date: '2024-01-01', total: 10 }] },
    [`${ACME_FOLDER}/tickets/ticket_1.md`]:
      'status: resolved\nGrüße aus Köln, 東京\nThe invoice is unpaid: 1,500 EUR\n',
    'customers/cust_globex/profile.json': '{ "name": "Globex HIDDEN" }\n',
    [`${ACME_SALES}/salesforce/account.md`]: 'HIDDEN discount\n',
    'sales/cust_lead1/salesforce/account.md': 'HIDDEN lead\n',
    'documents/extracted/msa.txt': 'HIDDEN contract\n',
    ...files,
  });
}

/** Replaces a file as a sync does. */
export function publish(tree, path, content) {
  writeFileSync(join(tree, '.draft'), content);
  renameSync(join(tree, '.draft'), join(tree, path));
}
