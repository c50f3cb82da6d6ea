import { PHRASES, READ_VERBS, SYNONYMS, WRITE_VERBS, WRITE_VERBS_OR_NOUNS } from './vocabulary.js';

/** Only the start of a text is read for its meaning. */
const READ_CHARACTERS = 2000;

/** Also turns `fetches` into `fetch`. */
function singular(word: string): string {
  if (word.length < 4 || /(?:ss|us|is)$/.test(word)) return word;
  return word.replace(/ies$/, 'y').replace(/(?<=ss|sh|ch|x|tus)es$|s$/, '');
}

/** The words of a name or a sentence, whatever their case and separators, as they are spelt. */
export function spelledWords(text: string): string[] {
  const spaced = text
    .slice(0, READ_CHARACTERS)
    .replace(/(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=V?\d)/gu, ' ')
    .toLowerCase()
    .replace(/['’]s\b/g, '')
    .replace(/[^\p{L}\p{N}]+/gu, ' ');
  return PHRASES.reduce((all, [phrase, word]) => all.replace(phrase, word), spaced)
    .split(' ')
    .filter(Boolean);
}

export function wordsOf(text: string): string[] {
  return spelledWords(text).map((word) => SYNONYMS.get(singular(word)) ?? singular(word));
}

export const isWriteWord = (word: string): boolean => WRITE_VERBS.has(word) || WRITE_VERBS_OR_NOUNS.has(word);

export const isVerb = (word: string): boolean => READ_VERBS.has(word) || isWriteWord(word);

/** A description's sentences, without a leading label such as `[Deprecated]` or `Use this tool to`. */
export function sentencesOf(description: string): string[] {
  return description
    .slice(0, READ_CHARACTERS)
    .trim()
    .replace(/^(?:[[(][^\])]*[\])]|(?:deprecated|legacy|beta|v\d)\b[.:])\s*/i, '')
    .replace(/^(?:(?:use|call)(?: this| it)?(?: tool)?(?: first,)? to|this tool|a tool (?:to|that))\s+/i, '')
    .split(/[.!?;]\s+|\n+/);
}
