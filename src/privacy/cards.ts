import { type Detector, findAll } from './finding.js';

/** In a lookahead, so that a number before the card cannot swallow its first group. */
const WRITTEN_LIKE_A_CARD =
  /(?<![\p{L}\p{N}]|\d[.-]|[\dA-Fa-f]{4}-)(?=([2-6]\d{3}(?:\d{10,12}|([ \u00a0.-])(?:\d{4}\2\d{4}\2\d{4}|\d{6}\2\d{4,5})))(?![\p{L}\p{N}]|[.-]\d))/dgu;

const ISSUED = [
  /^4\d{15}$/, // Visa
  /^(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}$/, // Mastercard
  /^3[47]\d{13}$/, // American Express
  /^3(?:0[0-5]|[689]\d)\d{11}$/, // Diners Club
  /^35(?:2[89]|[3-8]\d)\d{12}$/, // JCB
  /^6(?:011|4[4-9]\d|[25]\d\d)\d{12}$/, // Discover, UnionPay
];

const CARD_WORD = /card|visa|amex|\bcc/i;
const OTHER_NUMBER =
  /(?:order|invoice|tracking|shipment|serial|ref|reference|transaction|ticket|case|contract|(?<![a-z])(?:id|po|sku))[\s_-]?(?:number|num|no\.?|nr\.?|id)?(?:__c)?(?: is)?["'\s:#=_-]{0,4}$/i;
const INSIDE_IBAN_OR_URL = /\b[A-Z]{2}\d\d(?: [A-Z\d]{4})* $|\w\/$|[a-z]I[dD]["'\s:=]{1,4}$/;
const LABEL_LENGTH = 40;

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, place) => {
    const value = Number(digit) * (place % 2 === 1 ? 2 : 1);
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return sum % 10 === 0;
}

/** One in ten long numbers passes the checksum by chance, so one that is labelled as something else is kept. */
function isLabelledOtherwise(before: string): boolean {
  return !CARD_WORD.test(before.slice(-16)) && (OTHER_NUMBER.test(before) || INSIDE_IBAN_OR_URL.test(before));
}

export const cards: Detector = {
  hint: /[2-6]\d\d\d[ \u00a0.-]?\d\d\d\d[ \u00a0.-]?\d\d[ \u00a0.-]?\d\d/,
  find: (text, label) =>
    findAll(text, WRITTEN_LIKE_A_CARD, '[masked card]', ({ 1: written = '', index }) => {
      const digits = written.replace(/\D/g, '');
      if (!ISSUED.some((issuer) => issuer.test(digits)) || !passesLuhn(digits)) return false;
      return !isLabelledOtherwise(index === 0 ? label : text.slice(Math.max(0, index - LABEL_LENGTH), index));
    }),
};
