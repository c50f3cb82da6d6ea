import type { ListedTool } from './tool-list.js';
import { ANSWER_NOUNS, ANSWER_OPENINGS, READ_VERBS, WRITE_VERBS } from './vocabulary.js';
import { isVerb, isWriteWord, sentencesOf, spelledWords, wordsOf } from './words.js';

export interface Effect {
  effect: 'read' | 'write' | 'unknown';
  because: string;
  /** The word of the name that is its verb. */
  verb?: string | undefined;
}

const JOINS = new Set(['and', 'or', 'then', 'also']);
const OBJECT_STARTS = new Set(['a', 'an', 'the', 'it', 'them', 'one', 'their', 'its']);
const OPENING_WORDS = 3;

/** `Books ...`, `... and books the days`, or a later `Creates one if there is none`. */
function writeDescribed(description: string): string | undefined {
  for (const [number, sentence] of sentencesOf(description).entries()) {
    if (/\b(?:not|never|cannot)\b|n['’]t\b/i.test(sentence) && number > 0) continue;
    const [words, spelled] = [wordsOf(sentence), spelledWords(sentence)];
    const found = words.find((word, at) => {
      const hasObject = OBJECT_STARTS.has(words[at + 1] ?? '');
      // In a later sentence a bare verb is advice to the caller: "Set the limit to ...".
      if (!isWriteWord(word) || (number > 0 && spelled[at] === word)) return false;
      return (at === 0 || JOINS.has(words[at - 1] ?? '')) && (hasObject || WRITE_VERBS.has(word));
    });
    if (found) return found;
  }
  return undefined;
}

function readDescribed(description: string): string | undefined {
  const opening = wordsOf(sentencesOf(description)[0] ?? '').slice(0, OPENING_WORDS);
  if (ANSWER_OPENINGS.has(opening[0] ?? '')) return opening[0];
  const verb = opening.find(isVerb);
  return verb !== undefined && READ_VERBS.has(verb) ? verb : undefined;
}

function byWords({ name, description }: ListedTool): Effect {
  const words = wordsOf(name);
  const named = (effect: Effect['effect'], verb: string): Effect => ({
    effect,
    verb,
    because: `"${verb}" in its name`,
  });
  const write = words.find(
    (word, at) => WRITE_VERBS.has(word) || (isWriteWord(word) && JOINS.has(words[at - 1] ?? '')),
  );
  if (write) return named('write', write);

  const first = words.find(isVerb);
  const read = words.find((word) => READ_VERBS.has(word));
  const writes = writeDescribed(description);
  if (writes) return { effect: 'write', verb: first, because: `"${writes}" in its description` };
  const reads = readDescribed(description);
  if (read && (read === first || reads || read === 'get' || read === 'lookup')) return named('read', read);

  // What remains in `first` may be a verb or a noun: request_vacation, order_status.
  const last = words.at(-1) ?? '';
  if (reads && (!first || wordsOf(description).includes(first))) {
    return { effect: 'read', because: `its description opens with "${reads}"` };
  }
  if (!first && ANSWER_NOUNS.has(last)) return { effect: 'read', because: `"${last}" in its name` };
  if (first && !read && !reads && !ANSWER_NOUNS.has(last)) return named('write', first);
  return { effect: 'unknown', because: 'no readOnlyHint, and no clear verb' };
}

/** Any sign of a write wins, since taking a write for a read is the costly mistake. */
export function effectOf(tool: ListedTool): Effect {
  const worded = byWords(tool);
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  if (readOnlyHint === true) {
    if (worded.effect !== 'write') return { ...worded, effect: 'read', because: 'readOnlyHint' };
    const sure = worded.verb === undefined || WRITE_VERBS.has(worded.verb) || writeDescribed(tool.description);
    if (sure) return { ...worded, effect: 'unknown', because: `readOnlyHint, but ${worded.because}` };
    return { ...worded, effect: 'read', because: 'readOnlyHint' };
  }
  if (readOnlyHint === false) return { ...worded, effect: 'write', because: 'readOnlyHint is false' };
  return destructiveHint ? { ...worded, effect: 'write', because: 'destructiveHint' } : worded;
}
