import type { Cell } from './word.js';

const LABEL = /^\p{L}[^:：]{0,30}[:：]$/u;

/** Puts values that are printed under their labels beside them, or gives nothing when the rows are not such a pair. */
export function besideLabels(labels: readonly Cell[], values: readonly Cell[]): Cell[] | undefined {
  if (values.length > labels.length || !labels.every((cell) => LABEL.test(cell.text))) return undefined;
  if (values.some((cell) => cell.text.length > 50 || /[:：](?: |$)/.test(cell.text))) return undefined;
  // One label over a line of words is as likely the heading of a list.
  if (labels.length === 1 && !/^(?:\S+ ){0,2}\S*\d\S*(?: \S+){0,2}$/.test(values[0]?.text ?? '')) return undefined;

  const paired: Cell[] = [];
  let next = 0;
  for (const label of labels) {
    paired.push(label);
    const value = values[next];
    if (value && value.left < label.right && value.right > label.left) {
      paired.push(value);
      next++;
    }
  }
  return next === values.length ? paired : undefined;
}
