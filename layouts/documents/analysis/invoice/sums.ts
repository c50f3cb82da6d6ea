import { type Evidence, type Finding, firstOf, found, NOT_FOUND } from '../finding.js';
import { type Entry, isItemHeader } from './amounts.js';
import type { Row } from './cells.js';
import { TAX_INCLUDED } from './labels.js';

/** One sum of an invoice, done again. */
export interface Sum {
  what: string;
  terms: number[];
  printed: number;
  evidence: Evidence[];
  /** Tax is one of its terms, which makes it the better proof of a total. */
  taxed?: boolean;
}

const MOST_STEPS = 8;
const ROUNDING = 0.0151;

const add = (terms: number[]): number => Math.round(terms.reduce((sum, term) => sum + term, 0) * 1000) / 1000;
export const holds = ({ terms, printed }: Sum): boolean => Math.abs(add(terms) - printed) < ROUNDING;

function stepValue({ kind, value, label }: Entry): number {
  if (kind === 'discount' || kind === 'payment') return -Math.abs(value);
  if (kind === 'tax' && TAX_INCLUDED.test(label)) return 0;
  return kind === 'net' || kind === 'total' || kind === 'gross' || kind === 'due' ? 0 : value;
}

function sumFrom(net: Entry, steps: Entry[], total: Entry): Sum {
  return {
    what: 'Subtotal, tax and adjustments',
    terms: [net.value, ...steps.map(stepValue).filter((value) => value !== 0)],
    printed: total.value,
    evidence: [net, ...steps, total].flatMap(({ evidence }) => evidence),
    taxed: steps.some(({ kind }) => kind === 'tax'),
  };
}

/** A row of totals with columns for net, tax and gross. */
function sumAcross(total: Entry): Sum | null {
  const [net, tax] = total.columns.slice(-3);
  if (total.columns.length < 3 || net === undefined || tax === undefined) return null;
  const { value: printed, evidence } = total;
  const sum = { what: 'Net and tax', terms: [net, tax], printed, evidence };
  return holds(sum) ? sum : null;
}

/** How the entries just before `entries[at]` lead to it: a sum that holds, else one that is clear but does not. */
export function sumLeadingTo(entries: Entry[], at: number): Sum | null {
  const total = entries[at];
  if (!total) return null;
  const before = entries.slice(Math.max(0, at - MOST_STEPS), at);
  const sums: Sum[] = [];
  let clear: Sum | null = null;
  for (const [index, net] of [...before.entries()].reverse()) {
    const steps = before.slice(index + 1);
    if (net.kind !== 'net' && !(net.kind === 'total' && steps.length > 0 && net.value !== total.value)) continue;
    const whole = sumFrom(net, steps, total);
    // A breakdown may repeat its sum, and a payment or a discount may be shown without being taken off here.
    const without = steps.filter(({ kind }) => kind !== 'payment' && kind !== 'discount' && kind !== 'other');
    const oneTax = steps
      .filter(({ kind }) => kind === 'tax')
      .map((tax) => steps.filter((step) => step.kind !== 'tax' || step === tax));
    const summaries = oneTax.filter((kept) =>
      kept.some(({ kind, label }) => kind === 'tax' && /total|summe/i.test(label)),
    );
    const nets = before.filter(({ kind }) => kind === 'net');
    const byRate = {
      ...whole,
      terms: [...whole.terms, ...steps.filter(({ kind }) => kind === 'net').map(({ value }) => value)],
    };
    sums.push(
      whole,
      ...[without, ...summaries].map((kept) => sumFrom(net, kept, total)),
      ...(nets.length > 1 ? [byRate] : []),
    );
    const understood = steps.every(({ kind, columns }) => kind !== 'other' && kind !== 'net' && columns.length === 1);
    if (understood && steps.length > 0 && net.columns.length === 1) clear ??= whole;
  }
  const holding = sums.filter(holds);
  return holding.find(({ taxed }) => taxed) ?? sumAcross(total) ?? holding[0] ?? clear;
}

const SUMMARY_KINDS = new Set(['net', 'total', 'gross', 'due']);

/** The line items against the subtotal. A table that is not regular may hold amounts that are no items. */
export function itemSum(rows: Row[], entries: Entry[]): Sum | null {
  const header = rows.find(isItemHeader);
  if (!header) return null;
  const lastOfRow = [...new Map(entries.map((entry) => [entry.row, entry])).values()];
  const below = lastOfRow.filter(({ row }) => row.index > header.index);
  const items: Entry[] = [];
  let running = 0;
  let first: Sum | null = null;
  for (const entry of below) {
    if (!SUMMARY_KINDS.has(entry.kind)) {
      if (entry.row.cells.length < 2) continue;
      items.push(entry);
      running += entry.value;
      continue;
    }
    const sum = (): Sum => ({
      what: 'Line items',
      terms: items.map(({ value }) => value),
      printed: entry.value,
      evidence: [...items.slice(0, 20), entry].flatMap(({ evidence }) => evidence),
    });
    if (items.length > 0 && Math.abs(running - entry.value) < ROUNDING) return sum();
    if (first) continue;
    first = sum();
    const regular = items.every(({ row, columns }) => row.cells.length === header.cells.length && columns.length > 0);
    const unbroken = entry.row.index - header.index - 1 === items.length;
    if (!regular || !unbroken || entry.kind !== 'net') first.terms = [];
  }
  const matchesOther =
    first && entries.some(({ kind, value }) => SUMMARY_KINDS.has(kind) && holds({ ...first, printed: value }));
  return first && first.terms.length > 0 && !matchesOther ? first : null;
}

function sumText(sum: Sum): string {
  const terms = sum.terms.length > 8 ? `${sum.terms.length} amounts` : sum.terms.join(' + ').replaceAll('+ -', '- ');
  return `${sum.what}: ${terms} = ${add(sum.terms)}${holds(sum) ? ', as printed' : `, but ${sum.printed} is printed`}.`;
}

export function sumsAddUp(candidates: (Sum | null)[]): Finding<boolean> {
  const sums = candidates.filter((sum) => sum !== null);
  if (sums.length === 0)
    return { ...NOT_FOUND, note: 'No subtotal, tax or line items could be set against the total.' };
  const wrong = firstOf(sums, (sum) => (holds(sum) ? null : sum));
  const evidence = (wrong ? [wrong] : sums).flatMap((sum) => sum.evidence);
  return found(!wrong, evidence, sums.map(sumText).join(' '));
}
