import type { RecordOf } from '../../../src/model/records.js';

export type DocumentType = 'contract' | 'invoice' | 'other';

export interface InvoiceFacts {
  number: string | null;
  date: string | null;
  dueDate: string | null;
  issuer: string | null;
  currency: string | null;
  total: number | null;
}

export function documentType(document: RecordOf<'document'>): DocumentType {
  const opening = document.pages[0]?.text.slice(0, 2000) ?? '';
  if (/\bagreement\b/i.test(opening)) return 'contract';
  return /\binvoice\b/i.test(opening) ? 'invoice' : 'other';
}

export function invoiceFacts(document: RecordOf<'document'>): InvoiceFacts | null {
  if (documentType(document) !== 'invoice') return null;
  return { number: null, date: null, dueDate: null, issuer: null, currency: null, total: null };
}
