export type DecimalMark = '.' | ',';

/** A number as it was written, before its decimal mark is settled. */
export interface WrittenNumber {
  negative: boolean;
  /** Digits, dots and commas. */
  digits: string;
  /** The ISO code that multi-currency reports put beside an amount. */
  currency?: string;
}

const LONGEST = 64;
const CURRENCY_CODE = /^[A-Z]{3}(?![A-Za-z$])|(?<![A-Za-z])[A-Z]{3}$/;
const DECORATION = /(?:[A-Z]{1,2}(?=\$))?\p{Sc}|[\s%'’]/gu;
const SHAPES: Record<DecimalMark, RegExp> = {
  '.': /^(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?$/,
  ',': /^(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$/,
};

export function splitNumber(text: string): WrittenNumber | undefined {
  if (text.length > LONGEST) return undefined;
  const bare = text.normalize('NFKC').replace(CURRENCY_CODE, '').replace(DECORATION, '');
  const match = /^(?:([-−+]?)([\d.,]+(?:e[-+]?\d\d?)?)|\(([\d.,]+)\)|([\d.,]+)-)$/i.exec(bare);
  const digits = match?.[2] ?? match?.[3] ?? match?.[4];
  if (!match || !digits) return undefined;
  return { negative: match[1] !== '' && match[1] !== '+', digits, currency: CURRENCY_CODE.exec(text)?.[0] };
}

/** Its value if `mark` is the decimal mark, or nothing if it cannot be. */
export function numberOf({ negative, digits }: WrittenNumber, mark: DecimalMark): number | undefined {
  const [mantissa = '', exponent = '0'] = digits.split(/e/i);
  if (!SHAPES[mark].test(mantissa)) return undefined;
  const plain = mark === '.' ? mantissa.replaceAll(',', '') : mantissa.replaceAll('.', '').replace(',', '.');
  const value = Number(`${plain}e${exponent}`);
  return negative && value !== 0 ? -value : value;
}

/** The mark that a number proves its file to use, if any. */
export function markShownBy(number: WrittenNumber): DecimalMark | undefined {
  const dot = numberOf(number, '.') !== undefined;
  if (dot === (numberOf(number, ',') !== undefined)) return undefined;
  return dot ? '.' : ',';
}
