import type { Cell, Line } from './word.js';

const LABEL = /^\p{L}[^:：]{0,30}[:：]$/u;
const HAS_LABEL = /[:：](?: |$)/;
const SHORT_WITH_FIGURE = /^(?:\S+ ){0,2}\S*\d\S*(?: \S+){0,2}$/;
/** In font sizes: a value further below its label than this belongs to something else. */
const REACH = 3;

function valueUnder(label: Cell, at: number, lines: readonly Line[]): [Line, Cell] | undefined {
  const { baseline, size } = lines[at] as Line;
  // A block beside this one may put a row of its own between the two.
  for (const line of lines.slice(at + 1, at + 3)) {
    if (line.baseline - baseline > Math.max(size, line.size) * REACH) break;
    const index = line.cells.findIndex((cell) => cell.left < label.right && cell.right > label.left);
    const cell = line.cells[index];
    if (!cell) continue;
    const taken = LABEL.test(line.cells[index - 1]?.text ?? '');
    return taken || cell.text.length > 50 || HAS_LABEL.test(cell.text) ? undefined : [line, cell];
  }
  return undefined;
}

/** Moves each value that is printed under its label up beside it. */
export function liftValues(lines: Line[]): Line[] {
  for (const [at, line] of lines.entries()) {
    const { cells } = line;
    const first = cells.findLastIndex((cell) => !LABEL.test(cell.text)) + 1;
    const labels = cells.slice(first);
    if (labels.length === 0 || labels.length > 12) continue;
    line.cells = cells.slice(0, first);
    for (const label of labels) {
      line.cells.push(label);
      const [below, value] = valueUnder(label, at, lines) ?? [];
      // One label over a line of words is as likely the heading of a list.
      if (!below || !value || (labels.length === 1 && !SHORT_WITH_FIGURE.test(value.text))) continue;
      line.cells.push(value);
      below.cells = below.cells.filter((cell) => cell !== value);
    }
  }
  return lines.filter((line) => line.cells.length > 0);
}
