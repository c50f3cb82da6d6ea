export const CUSTOMER_PLACEHOLDER = '{customer}';

const compiled = new Map<string, RegExp>();

/** `*` stays within a folder, `**` crosses folders, `\*` and `\}` are those signs; all else is literal, in any letter case. */
function glob(pattern: string): RegExp {
  let expression = compiled.get(pattern);
  if (!expression) {
    const wildcards: Record<string, string> = {
      '**/': '(?:.*/)?',
      '**': '.*',
      '*': '[^/]*',
      '\\*': '\\*',
      '\\}': '\\}',
    };
    const source = pattern
      .normalize('NFC')
      .replace(/\\[*}]|\*\*\/|\*\*|[*.+?^${}()|[\]\\]/g, (token) => wildcards[token] ?? `\\${token}`);
    expression = new RegExp(`^${source}$`, 'isu');
    compiled.set(pattern, expression);
  }
  return expression;
}

export function matches(pattern: string, text: string): boolean {
  return glob(pattern).test(text.normalize('NFC').trim());
}

/** A pattern that matches this text alone. */
export const literal = (text: string): string => text.replace(/[*}]/g, '\\$&');

export const hasWildcard = (pattern: string): boolean => /(?<!\\)\*/.test(pattern);

const inWord = (text: string, index: number): boolean =>
  index > 0 && /^[\p{L}\p{N}]{2}$/u.test(text.slice(index - 1, index + 1));

/** Every piece of the text that `{customer}` could stand for: `ext-{customer}-*` can cut a name in several places. */
export function customerTokens(pattern: string, subject: string): string[] {
  const [before = '', after = ''] = pattern.split(CUSTOMER_PLACEHOLDER);
  const text = subject.normalize('NFC');
  const cuts = Array.from({ length: text.length + 1 }, (_, index) => index);
  const [opening, closing] = [glob(before), glob(after)];
  const starts = cuts.filter((cut) => opening.test(text.slice(0, cut)) && !(before.endsWith('*') && inWord(text, cut)));
  if (starts.length === 0) return [];
  const ends = cuts.filter((cut) => closing.test(text.slice(cut)) && !(after.startsWith('*') && inWord(text, cut)));
  return starts
    .flatMap((start) => ends.map((end) => text.slice(start, end).trim()))
    .filter((token) => token !== '' && !token.includes('/'));
}
