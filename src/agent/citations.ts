import { z } from 'zod';
import type { TreeView } from '../sandbox/view.js';

const SHORTEST_QUOTE = 3;

export const Quote = z.object({
  line: z.int().positive().describe('As grep -n counts'),
  quote: z.string().max(2000).describe('Words copied exactly from that one line'),
});
export type Quote = z.infer<typeof Quote>;

export const Citation = z.object({ path: z.string().max(1024).describe('The file'), ...Quote.shape });
export type Citation = z.infer<typeof Citation>;

/** Models retype spacing and quotation marks; words, digits and letter case must match. */
export function comparable(text: string): string {
  return text.normalize('NFC').replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, ' ').trim();
}

/** Scripts written without spaces have no word edges to respect. */
const WORD_PART = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;
const INSIDE_ONE_WORD = /^(?:\d[.,]\d|n't)$/;

/** Whether the words are there whole, so that "paid" is not found in "unpaid", nor "500" in "1,500". */
export function holdsWords(text: string, words: string): boolean {
  const cuts = (at: number): boolean =>
    (WORD_PART.test(text.charAt(at - 1)) && WORD_PART.test(text.charAt(at))) ||
    [at - 1, at - 2].some((from) => from >= 0 && INSIDE_ONE_WORD.test(text.slice(from, from + 3)));
  for (let at = text.indexOf(words); at >= 0 && words !== ''; at = text.indexOf(words, at + 1)) {
    if (!cuts(at) && !cuts(at + words.length)) return true;
  }
  return false;
}

/** Says what is wrong with a quote. Models miscount, so a true quote is moved to the nearest line that holds it. */
export function checkQuote(cited: Quote, lines: readonly string[], where: string): string[] {
  const words = comparable(cited.quote);
  if (words.length < SHORTEST_QUOTE) return [`the quote ${JSON.stringify(cited.quote)} is too short to show anything`];
  const holds = (line: string | undefined): boolean => line !== undefined && holdsWords(comparable(line), words);
  if (holds(lines[cited.line - 1])) return [];

  const found = lines.flatMap((line, at) => (holds(line) ? [at + 1] : []));
  const [nearest] = found.sort((a, b) => Math.abs(a - cited.line) - Math.abs(b - cited.line));
  if (nearest === undefined)
    return [`the quote ${JSON.stringify(cited.quote.slice(0, 200))} is on no line of ${where}`];
  cited.line = nearest;
  return [];
}

/** Checks citations against the files that the model could see, and mends their paths and lines in place. */
export function checkCitations(citations: Citation[], view: TreeView): string[] {
  const files = new Map<string, string[] | undefined>();
  return citations.flatMap((citation) => {
    const path = citation.path.replace(/^(?:\/data|\.)\//, '');
    if (!files.has(path)) files.set(path, view.text(path)?.split('\n'));
    const lines = files.get(path);
    if (!lines) return [`there is no file ${JSON.stringify(citation.path)}`];
    citation.path = path;
    return checkQuote(citation, lines, path);
  });
}
