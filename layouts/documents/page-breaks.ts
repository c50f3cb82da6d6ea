import type { Line } from './extracted.js';

const PAGE_NUMBER = /^(?:page )?[- ]{0,2}\d{1,3}(?: (?:of|\/) \d{1,3})?[- ]{0,2}$/i;
const SHORTEST_PROSE = 50;
const REST_OF_SENTENCE = /^.{1,400}?[.!?](?=["”’)]{0,2}(?:$| \p{Lu}))["”’)]{0,2}|^.{1,400}(?= |$)/u;
const CLAUSE_OR_HEADING = /^(?:\d{1,3}\.[\d.]{0,9} \p{Lu}|\(?(?:[a-z]|[ivx]{2,4})[.)] |[•*-] |[^\p{Ll}]*$)/u;

/** Without the page numbers and running heads that would break a sentence which crosses a page. */
export function bodyLines(lines: Line[]): Line[] {
  const atEdge = (index: number): boolean => index < 2 || lines[index - 2]?.page !== lines[index + 2]?.page;
  const counts = new Map<string, number>();
  for (const { text } of lines.filter((_, index) => atEdge(index))) counts.set(text, (counts.get(text) ?? 0) + 1);
  return lines.filter(({ text }, index) => {
    const runningHead = index > 1 && text.length < 200 && (counts.get(text) ?? 0) > 2;
    return !atEdge(index) || !(runningHead || PAGE_NUMBER.test(text));
  });
}

function runsOn(foot: string, head: string): boolean {
  if (foot.length < SHORTEST_PROSE || foot.includes('\t') || head.includes('\t')) return false;
  const ending = foot.slice(-20);
  if (/[.!?:;]["”’)]{0,2}$|; (?:and|or)$/.test(ending)) return false;
  const inCapitals = !/\p{Ll}/u.test(foot.slice(-SHORTEST_PROSE) + head.slice(0, SHORTEST_PROSE));
  if (inCapitals) return foot.length > 2 * SHORTEST_PROSE && /^\p{Lu}/u.test(head) && /\.(?: |$)/.test(head);
  if (CLAUSE_OR_HEADING.test(head.slice(0, 200))) return false;
  return /^\p{Ll}/u.test(head) || /(?:,| \p{Ll}+)$/u.test(ending);
}

/** By line number, what to add to a page's last line so that `grep` finds a phrase that runs over the page break. */
export function sentenceEndings(lines: Line[]): Map<number, string> {
  const endings = new Map<number, string>();
  const body = bodyLines(lines);
  for (const [index, foot] of body.entries()) {
    const head = body[index + 1];
    if (head?.page !== foot.page + 1 || !runsOn(foot.text, head.text)) continue;
    const rest = REST_OF_SENTENCE.exec(head.text)?.[0];
    const joint = /\p{L}-$/u.test(foot.text.slice(-2)) ? '' : ' ';
    if (rest) endings.set(foot.line, `${joint}${rest} [runs on to page ${head.page}]`);
  }
  return endings;
}
