/** Hebrew and Arabic letters and marks. Arabic digits are left out: they run from left to right. */
export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

const LEFT_TO_RIGHT = /[\p{L}\p{N}]/u;
/** Ligatures that PDFium has already spelt out in reading order: lam with alef, and the word Allah. */
const SPELT_OUT = /^(?:\u0644[\u0622\u0623\u0625\u0627]|\u0627\u0644\u0644\u0647)$/;

const PUNCTUATION_OR_WORD = /[.,:;!?()[\]"]|[^.,:;!?()[\]"]+/g;

/** Files disagree on whether a mirrored bracket is stored as it looks or as it reads. */
function withBracketsTurned(text: string): string {
  const opening = text.indexOf('(');
  const closing = text.indexOf(')');
  return closing >= 0 && closing < opening ? text.replace(/[()]/g, (bracket) => (bracket === '(' ? ')' : '(')) : text;
}

export function mostlyRightToLeft(text: string): boolean {
  if (!RIGHT_TO_LEFT.test(text)) return false;
  const letters = text.match(/\p{L}/gu) ?? [];
  return letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length * 2 >= letters.length;
}

/** Reverses each stretch from one piece that `opens` to the last such before a piece that `ends`. */
function reverseRuns(pieces: string[], opens: (piece: string) => boolean, ends: (piece: string) => boolean): string[] {
  const result = [...pieces];
  let first = -1;
  let last = -1;
  for (let index = 0; index <= pieces.length; index++) {
    const piece = pieces[index];
    if (piece !== undefined && opens(piece)) {
      if (first < 0) first = index;
      last = index;
    } else if (first >= 0 && (piece === undefined || ends(piece))) {
      for (let at = first; at <= last; at++) result[at] = pieces[first + last - at] as string;
      first = -1;
    }
  }
  return result;
}

/** Pieces as they stand from left to right (right-to-left glyphs, other words, spaces), as text in reading order. */
export function inReadingOrder(visual: readonly string[], rightToLeft: boolean): string {
  const isRight = (piece: string): boolean => RIGHT_TO_LEFT.test(piece);
  const isLeft = (piece: string): boolean => !isRight(piece) && LEFT_TO_RIGHT.test(piece);
  const isLatin = (piece: string): boolean => !isRight(piece) && /\p{L}/u.test(piece);
  // PDFium reverses the letters of one glyph along with the rest of the line.
  const pieces = visual.flatMap((piece) => {
    if (isRight(piece)) return SPELT_OUT.test(piece) ? piece : [...piece].reverse().join('');
    return piece.match(PUNCTUATION_OR_WORD) ?? [];
  });
  if (!rightToLeft) return reverseRuns(pieces, isRight, isLatin).join('');
  return withBracketsTurned(reverseRuns(pieces.reverse(), isLeft, isRight).join(''));
}
