import { quantile, type Row, type Word } from './word.js';

/** Bold is often made by drawing the same word again, a hair to one side. */
function isOverprint(word: Word, kept: readonly Word[]): boolean {
  const near = word.size * 0.15;
  return kept
    .slice(-3)
    .some(
      (other) =>
        word.left - other.left < Math.min(near, (word.right - word.left) / 2) &&
        Math.abs(word.baseline - other.baseline) < near &&
        other.text === word.text,
    );
}

function toRow(all: Word[]): Row {
  const words: Word[] = [];
  let right = -Infinity;
  let overlaps = false;
  for (const word of all.sort((a, b) => a.left - b.left)) {
    if (isOverprint(word, words)) continue;
    words.push(word);
    overlaps ||= word.left < right - word.size * 0.3;
    right = Math.max(right, word.right);
  }
  const { left } = words[0] as Word;
  // A stand-in font can make one phrase run into the next. Their words must not be shuffled together.
  if (overlaps) words.sort((a, b) => a.runLeft - b.runLeft);
  const middle = all[all.length >> 1] as Word;
  const uniform = all.every((word) => word.size === middle.size && word.baseline === middle.baseline);
  const typical = (key: 'size' | 'baseline'): number =>
    uniform
      ? middle[key]
      : quantile(
          all.map((word) => word[key]),
          0.5,
        );
  return { words, left, right, size: typical('size'), baseline: typical('baseline') };
}

/** Groups words by baseline, whatever order they were drawn in. Raised and lowered text stays in its row. */
export function rowsOf(words: readonly Word[]): Row[] {
  const rows: Row[] = [];
  let group: Word[] = [];
  let anchor: Word | undefined;
  for (const word of words.toSorted((a, b) => a.baseline - b.baseline)) {
    if (anchor) {
      const smaller = Math.min(word.size, anchor.size);
      const reach = Math.min(Math.max(word.size, anchor.size) * 0.5, smaller * 0.8);
      if (word.baseline - anchor.baseline > (word.field || anchor.field ? smaller * 0.75 : reach)) {
        rows.push(toRow(group));
        group = [];
        anchor = undefined;
      }
    }
    group.push(word);
    if (!anchor || word.size > anchor.size * 1.2) anchor = word;
  }
  if (group.length > 0) rows.push(toRow(group));
  return rows;
}
