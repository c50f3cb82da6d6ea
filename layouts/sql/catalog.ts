import type { Database } from '../../src/model/layout.js';
import { byText } from '../../src/model/order.js';
import { mergeInvoices } from '../shared/invoices.js';
import type { CatalogInvoice, Row, Share } from './rows.js';
import { definition } from './schema.js';
import { TABLES, type TableName } from './tables.js';

function invoiceRows(shares: Share[]): Row[] {
  const byCustomer = new Map<string | null, Record<'invoiceRecords' | 'invoicePdfs', CatalogInvoice[]>>();
  for (const kind of ['invoiceRecords', 'invoicePdfs'] as const) {
    for (const invoice of shares.flatMap((share) => share[kind] ?? [])) {
      const own = byCustomer.get(invoice.customer) ?? { invoiceRecords: [], invoicePdfs: [] };
      own[kind].push(invoice);
      byCustomer.set(invoice.customer, own);
    }
  }
  return [...byCustomer.values()]
    .flatMap(({ invoiceRecords, invoicePdfs }) => mergeInvoices(invoiceRecords, invoicePdfs))
    .map(({ number, customer, source, date, due_date, total, currency, status, extracted, original, path }) => {
      const amount = typeof total === 'number' ? total : null;
      return [number, customer, source, date, due_date, amount, currency, status, extracted ?? original ?? path];
    });
}

const byRow = byText<Row>(
  ([key]) => String(key),
  (row) => JSON.stringify(row),
);

export function catalog(shares: Share[]): Database {
  return {
    tables: (Object.keys(TABLES) as TableName[]).map((name) => ({
      name,
      definition: definition(name, TABLES[name]),
      rows: (name === 'invoices' ? invoiceRows(shares) : shares.flatMap((share) => share[name] ?? [])).sort(byRow),
    })),
  };
}
