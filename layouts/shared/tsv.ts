import { oneLine } from './text.js';

export type Cell = string | number | boolean | null | undefined;

/** A spreadsheet would run the first four as a formula, and read on past the row's end after a quote. */
const ACTIVE_START = /^[=+\-@"]/;

function cellText(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = oneLine(cell);
  return ACTIVE_START.test(text) ? `'${text}` : text;
}

/** One row, without its line end. */
export function tsvRow(cells: readonly Cell[]): string {
  return cells.map(cellText).join('\t');
}

/** A header and its rows, in the order given. */
export function tsv(columns: readonly string[], rows: readonly (readonly Cell[])[]): string {
  return `${[columns, ...rows].map(tsvRow).join('\n')}\n`;
}
