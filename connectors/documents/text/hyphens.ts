/** Follows a hyphen at which a line was wrapped, until `mendHyphens` has weighed it. */
export const BROKEN_WORD = '\u00ad';

const WORD = /\p{L}+(?:-\u00ad?\p{L}+)*/gu;
const BREAK = /-\u00ad(?<=(\p{L}+)-\u00ad)(?=(\p{L}+))/gu;
const HYPHENATED_PREFIX = /^(?:non|self|third|then)$/;

function vocabularyOf(text: string): Set<string> {
  const known = new Set<string>();
  for (const word of new Set(text.toLowerCase().match(WORD))) {
    if (word.includes(BROKEN_WORD)) continue;
    const parts = word.split('-');
    if (parts.length === 1) known.add(word);
    for (let index = 1; index < parts.length; index++) known.add(`${parts[index - 1]}-${parts[index]}`);
  }
  return known;
}

/**
 * Joins `termi-nation` and keeps `non-exclusive`. The document's own spelling elsewhere decides; failing that, whether
 * the document breaks words at all, since most word processors wrap only at hyphens that were typed.
 */
export function mendHyphens(pages: string[]): string[] {
  if (!pages.some((page) => page.includes(BROKEN_WORD))) return pages;
  const all = pages.join('\n');
  const known = vocabularyOf(all);
  const isCompound = (before: string, after: string): boolean | undefined => {
    const [head, tail] = [before.toLowerCase(), after.toLowerCase()];
    if (known.has(`${head}-${tail}`)) return true;
    if (known.has(head + tail)) return false;
    if (HYPHENATED_PREFIX.test(head) || head.length === 1) return true;
    if (/^\p{Lu}/u.test(after) && /\p{Ll}$/u.test(before)) return true;
    return head.length > 3 && known.has(head) && known.has(tail) ? true : undefined;
  };
  const verdicts = [...all.matchAll(BREAK)].map(([, before = '', after = '']) => isCompound(before, after));
  const neverBreaks = !verdicts.includes(false) && verdicts.filter(Boolean).length * 2 > verdicts.length;
  return pages.map((page) =>
    page
      .replace(BREAK, (_, before: string, after: string) => ((isCompound(before, after) ?? neverBreaks) ? '-' : ''))
      .replaceAll(BROKEN_WORD, ''),
  );
}
