const LOCAL_DATE = /^(\d\d?)([./-])(\d\d?)\2(\d{4})\b/;

/** A number, or a date as a number. `NaN` when the value is no date in that order of day and month. */
function rank(value: string | null, dayFirst: boolean): number {
  if (value === null) return -Infinity;
  const local = LOCAL_DATE.exec(value);
  if (local) {
    const [day, month] = dayFirst ? [local[1], local[3]] : [local[3], local[1]];
    const possible = Number(month) <= 12 && (dayFirst || local[2] !== '.');
    return possible ? Date.UTC(Number(local[4]), Number(month) - 1, Number(day)) : Number.NaN;
  }
  const iso = /^(\d{4})[/-](\d\d?)[/-](\d\d?)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?/.exec(value);
  if (!iso) return Number(value);
  const [year = 0, month = 1, ...rest] = iso.slice(1).map((digits) => Number(digits ?? 0));
  return Date.UTC(year, month - 1, ...rest);
}

/**
 * The item with the latest date or highest number; of equals, the last. A report writes `3/4/2024` in its user's
 * locale, so there is no answer when the two readings disagree, or when the values are neither dates nor numbers.
 */
export function newestBy<T>(items: T[], value: (item: T) => string | null): T | undefined {
  if (items.length < 2) return items[0];
  const winners = [true, false].flatMap((dayFirst) => {
    const ranks = items.map((item) => rank(value(item), dayFirst));
    return ranks.some(Number.isNaN) ? [] : [ranks.lastIndexOf(ranks.reduce((a, b) => Math.max(a, b)))];
  });
  return new Set(winners).size === 1 ? items[winners[0] ?? 0] : undefined;
}
