import { byText } from '../../../../src/model/order.js';
import { derived, type Finding, firstOf, found, NOT_FOUND, quoteLine } from '../finding.js';
import { pattern } from '../patterns.js';
import type { DateReader } from '../values/date-order.js';
import { datesIn } from '../values/dates.js';
import { introduced, type Passage, type Prose } from './prose.js';
import { CONTRACT, OPENING_LENGTH, RECITALS, THIS_CONTRACT } from './words.js';

type Cues = Parameters<typeof introduced>[2];

export const ON = pattern`(?:[ ,:]{1,3}(?:as of|as at|as from|with effect from|on and from|on|upon|from|at|of|this|the|[a-z]{3,6}day)){0,4}[ ,:]{1,3}`;
const OF_ANOTHER_CONTRACT = pattern`\b(?:that certain|(?:to|under|of|in|into|amends?|supersedes?|replaces?|with) (?:the|an?|their)) (?:[\w,&.-]+ ){0,8}?${CONTRACT}\b
  (?: \([^)]{0,40}\))?(?: (?:by and )?between [^()]{0,80}?)?,? (?:originally |which was )?(?:dated|effective|entered into|made|executed)(?: effective)?${ON}$`;

const MADE: Cues = {
  before: pattern`\b(?:made|entered(?: into| in)?|executed|signed|concluded|agreed(?: to)?)(?: (?:in|at) [\w ,]{2,30}?)?(?:,? (?:and |is |to be |shall be ){0,2}(?:effective|dated))?${ON}$
    |\b(?:agreement|contract|execution|signature|signing) date"?(?: is| means)?${ON}$|\bdate of (?:this )?(?:agreement|contract)${ON}$`,
  after: /^,? ?\((?:the |hereinafter )?"(?:agreement|execution|signing) date"/i,
  unlessBefore: OF_ANOTHER_CONTRACT,
};
const DATED: Cues = {
  before: pattern`\bdated?(?: effective| for reference(?: purposes)?(?: only)?)?${ON}$`,
  unlessBefore: pattern`${OF_ANOTHER_CONTRACT}|\w date:? $|\b(?:letter|notice|proposal|quote|order|report|prospectus),? dated${ON}$`,
};
const AFTER_PARTIES: Cues = {
  before: pattern`["),] (?:effective )?(?:as of|on|this)${ON}$`,
  unlessBefore: OF_ANOTHER_CONTRACT,
};
const SIGNED: Cues = {
  before: pattern`\b(?:in witness|executed|signed|signatures?)\b.{0,140} (?:as of|on|this)${ON}$|(?<!(?:effective|start|end|due|delivery|expiration|expiry|commencement|birth) )\bdated?: $`,
  unlessBefore: OF_ANOTHER_CONTRACT,
};

export function dateIn(sentences: Passage[], cues: Cues, readDate: DateReader): Finding<string> | undefined {
  return firstOf(sentences, ({ text, quote }) => {
    const date = introduced(text, datesIn(text), cues);
    return date && readDate(date, [quote(date.index)]);
  });
}

const OPENING_ENDS = pattern`${RECITALS}|\bin witness\b|^by:`;
const NAMES_A_CONTRACT = pattern`\b${CONTRACT}\b|^(?:dated?|made|entered)\b`;
const CONTRACT_EFFECTIVE = pattern`${THIS_CONTRACT}|\b${CONTRACT}\b.{0,80}\beffective|^effective`;

/** The cover and the opening sentence: what comes before the recitals, or before the contract's own first clauses. */
function openingOf({ sentences, passage }: Prose): Passage[] {
  const early = sentences.filter(({ start }) => start < OPENING_LENGTH);
  const preamble = early.find(({ text }) => THIS_CONTRACT.test(text) && /\b(?:between|among)\b/i.test(text));
  const limit = Math.max(1500, (preamble?.start ?? 0) + 1);
  const opening: Passage[] = [];
  for (const sentence of early.filter(({ start }) => start < limit)) {
    const recitals = sentence.text.search(OPENING_ENDS);
    opening.push(recitals < 0 ? sentence : passage(sentence.start, sentence.start + recitals));
    if (recitals >= 0 && sentence.start >= (preamble?.start ?? 0)) break;
  }
  return preamble && !opening.some(({ start }) => start === preamble.start) ? [...opening, preamble] : opening;
}

const LETTERHEAD_LINES = 5;

/** The last of the dates beside the signatures. */
function signingDate(prose: Prose, readDate: DateReader): Finding<string> | undefined {
  const block = prose.sentences.findIndex(({ text }) => /\bin witness\b|\b(?:by|signature|signed): /i.test(text));
  const near = block < 0 ? [] : prose.sentences.slice(block, block + 25);
  const placeAndDate = prose.lines.slice(LETTERHEAD_LINES).flatMap((line) => {
    const printed = /^(?![a-z]{3,6}day)[\p{L} ]{3,25}, (.{8,24})$/iu.exec(line.text)?.[1] ?? '';
    const [date] = datesIn(printed);
    return date?.index === 0 && date.end === printed.length ? [readDate(date, [quoteLine(line)])] : [];
  });
  const dates = [...near.flatMap((sentence) => dateIn([sentence], SIGNED, readDate) ?? []), ...placeAndDate];
  const last = dates.find(({ value }) => value === null) ?? dates.sort(byText(({ value }) => value ?? '')).at(-1);
  return last?.value
    ? found(last.value, last.evidence, `The date of the last signature. ${last.note ?? ''}`.trim())
    : last;
}

export function agreementDate(prose: Prose, readDate: DateReader): Finding<string> {
  const opening = openingOf(prose);
  const ofContract = opening.filter(({ text }) => NAMES_A_CONTRACT.test(text));
  return (
    dateIn(ofContract, MADE, readDate) ??
    dateIn(opening, DATED, readDate) ??
    dateIn(
      ofContract.filter(({ text }) => /\b(?:made|entered into)\b/i.test(text)),
      AFTER_PARTIES,
      readDate,
    ) ??
    signingDate(prose, readDate) ??
    NOT_FOUND
  );
}

const namedDate = (name: string): Cues => ({
  before: pattern`\b${name} date"?\)?(?: of this ${CONTRACT}| hereof)?(?:,? (?:shall mean|means|shall be|will be|is|being|of|-))?${ON}$`,
  after: pattern`^,? ?[(\[](?:[a-z ,]{0,50})"?(?:${CONTRACT} )?${name} date`,
  unlessBefore: OF_ANOTHER_CONTRACT,
});
const EFFECTIVE_DATE = namedDate('effective');
const START_DATE = namedDate('commencement|start');
const TAKES_EFFECT: Cues = {
  before: pattern`\b(?:effective|(?:takes?|with) effect|into (?:full )?(?:force|effect)(?: and effect)?|commenc(?:es?|ing)|begin(?:s|ning)?|start(?:s|ing)?)(?: retroactively)?${ON}$`,
  unlessBefore: OF_ANOTHER_CONTRACT,
};
export const START: Cues = {
  before: pattern`\b(?:from|effective|(?:commenc|begin|start)\w*|takes? effect|into force)${ON}$`,
};
const SAME_AS_SIGNED = pattern`\bdate (?:first )?(?:(?:written|set forth|stated) above|above written|hereof|of this agreement) \((?:the )?"effective date"|"effective date" (?:means|shall mean) the date (?:first|hereof|of this agreement)`;

export function effectiveDate(
  prose: Prose,
  termSentences: Passage[],
  signed: Finding<string>,
  readDate: DateReader,
): Finding<string> {
  const naming = prose.sentences.filter(({ text }) => /(?:effective|commencement|start) date/i.test(text));
  const ofContract = openingOf(prose).filter(({ text }) => CONTRACT_EFFECTIVE.test(text));
  const printed =
    dateIn(naming, EFFECTIVE_DATE, readDate) ??
    dateIn([...ofContract, ...termSentences], TAKES_EFFECT, readDate) ??
    dateIn(naming, START_DATE, readDate) ??
    dateIn(termSentences, { ...START, unlessBefore: OF_ANOTHER_CONTRACT }, readDate);
  if (printed) return printed;
  const same = naming.find(({ text }) => SAME_AS_SIGNED.test(text));
  if (!same || !signed.value) return NOT_FOUND;
  return derived(
    signed.value,
    [same.quote(same.text.search(SAME_AS_SIGNED)), ...signed.evidence],
    'The date of the agreement.',
  );
}
