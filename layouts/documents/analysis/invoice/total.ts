import { ambiguous, type Finding, found, NOT_FOUND } from '../finding.js';
import type { Entry } from './amounts.js';
import { holds, type Sum, sumLeadingTo } from './sums.js';

export interface Total {
  finding: Finding<number>;
  entry?: Entry;
  sum: Sum | null;
}

interface Candidate {
  entry: Entry;
  at: number;
  sum: Sum | null;
}

/** Totals are weighed from the end of an invoice, and a long statement has thousands. */
const MOST_CANDIDATES = 60;

function choose(candidates: Candidate[]): Total {
  const values = [...new Set(candidates.map(({ entry }) => entry.value))];
  const proven = candidates.filter(({ sum }) => sum && holds(sum));
  const largest = Math.max(...values.map(Math.abs));
  const last = candidates.at(-1);
  // Totals of sections come before the total of them all, which is then the largest or follows from them.
  const lastIsFinal = last && (Math.abs(last.entry.value) === largest || proven.includes(last));
  const provenValues = new Set(proven.map(({ entry }) => entry.value));
  const value = provenValues.size === 1 && !lastIsFinal ? proven[0]?.entry.value : last?.entry.value;
  const same = candidates.filter(({ entry }) => entry.value === value);
  const chosen = same.find((candidate) => proven.includes(candidate)) ?? same.find(({ sum }) => sum) ?? same[0];
  if (chosen && provenValues.size <= 1 && (lastIsFinal || provenValues.size === 1)) {
    return { finding: found(chosen.entry.value, chosen.entry.evidence), entry: chosen.entry, sum: chosen.sum };
  }
  const others = values.reduce((sum, each) => sum + each, 0) - (value ?? 0);
  if (
    chosen &&
    (Math.abs(others - chosen.entry.value) < 0.02 || chosen.sum?.terms[0] === candidates.at(-2)?.entry.value)
  ) {
    return { finding: found(chosen.entry.value, chosen.entry.evidence), entry: chosen.entry, sum: chosen.sum };
  }
  const evidence = candidates.slice(-5).flatMap(({ entry }) => entry.evidence);
  return { finding: ambiguous(values.slice(-5), evidence, 'The document gives several totals.'), sum: null };
}

/** What was invoiced, tax included: not what is left to pay, unless nothing else is printed. */
export function invoiceTotal(entries: Entry[]): Total {
  const ofKind = (kind: Entry['kind']): Candidate[] =>
    entries
      .flatMap((entry, at) => (entry.kind === kind ? [{ entry, at }] : []))
      .slice(-MOST_CANDIDATES)
      .map(({ entry, at }) => ({ entry, at, sum: sumLeadingTo(entries, at) }));

  const gross = ofKind('gross');
  if (gross.length > 0) return choose(gross);

  const totals = ofKind('total');
  const dues = ofKind('due');
  const paid = entries.some(({ kind, value }) => kind === 'payment' && value !== 0);
  const last = totals.at(-1);
  if (last) {
    // "Total, VAT, amount due": that total was the net one.
    const taxed = dues.filter(
      ({ entry, at }) =>
        at > last.at &&
        entry.value > last.entry.value &&
        entries.slice(last.at, Math.min(at, last.at + 8)).some(({ kind }) => kind === 'tax' || kind === 'charge'),
    );
    return choose(taxed.length > 0 && !paid ? taxed : totals);
  }
  if (dues.length > 0 && !paid) return choose(dues);
  const payments = ofKind('payment').filter(({ sum }) => sum && holds(sum));
  return payments.length > 0 ? choose(payments) : { finding: NOT_FOUND, sum: null };
}
