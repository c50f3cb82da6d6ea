import type { Line } from '../../extracted.js';
import type { Finding } from '../finding.js';
import { dateReader } from '../values/date-order.js';
import { entriesOf } from './amounts.js';
import { rowsOf } from './cells.js';
import { invoiceCurrency } from './currency.js';
import { invoiceDates, invoiceNumber } from './heading.js';
import { invoiceIssuer } from './issuer.js';
import { DAY_FIRST_LANGUAGE } from './labels.js';
import { itemSum, sumsAddUp } from './sums.js';
import { invoiceTotal } from './total.js';

export interface InvoiceTerms {
  invoice_number: Finding<string>;
  date: Finding<string>;
  due_date: Finding<string>;
  issuer: Finding<string>;
  currency: Finding<string>;
  total: Finding<number>;
  sums_add_up: Finding<boolean>;
}

export function invoiceTerms(lines: Line[]): InvoiceTerms {
  const rows = rowsOf(lines);
  const cells = rows.flatMap((row) => row.cells);
  const entries = entriesOf(rows);
  const total = invoiceTotal(entries);
  const dayFirst = cells.some(({ plain }) => DAY_FIRST_LANGUAGE.test(plain));
  // A Canadian invoice in two languages may follow either convention.
  const bilingual = [/\binvoice\b/i, /\bfacture\b/i].every((word) => cells.some(({ plain }) => word.test(plain)));
  return {
    invoice_number: invoiceNumber(cells),
    ...invoiceDates(cells, dateReader(lines, dayFirst && !bilingual)),
    issuer: invoiceIssuer(cells),
    currency: invoiceCurrency(cells, total.entry),
    total: total.finding,
    sums_add_up: sumsAddUp([total.sum, itemSum(rows, entries)]),
  };
}
