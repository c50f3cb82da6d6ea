import { type Detector, findAll } from './finding.js';

/** An address, also as a URL spells it. The first group is what comes before the `@`. */
export const EMAIL =
  /(?<![\p{L}\p{N}_%+])([\p{L}\p{N}_][\p{L}\p{N}._%+'-]{0,63})(?:@|%40)(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}[\p{L}\p{N}]{1,23}/dgu;

/** The domain stays: it tells which company is speaking, and the tree lists customers' domains anyway. */
export const emails: Detector = { hint: /@|%40/, find: (text) => findAll(text, EMAIL, '***') };

export const PHONE = '[masked phone]';

const WRITTEN_LIKE_A_PHONE = new RegExp(
  `(?<![\\w+/#$€£]|\\w-|\\d[.,:])(?:${[
    /\+[1-9](?:[ .()/-]{0,2}\d){7,14}/, // with a country code
    /(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}/, // North America
    /\(?0[1-9]\d{0,3}\)?[ /](?:[ -]?\d){7,9}/, // with a trunk zero
    /(?<=(?:phone|tel|mobile|cell|fax|call me (?:at|on))[.: ]{1,3})\(?\d(?:[ .()/-]{0,2}\d){6,14}/,
  ]
    .map(({ source }) => source)
    .join('|')})(?!\\w|[.,:-]\\d)`,
  'gi',
);

export const phones: Detector = {
  hint: /\d(?:[ .()/-]{0,2}\d){6}/,
  find: (text) => findAll(text, WRITTEN_LIKE_A_PHONE, PHONE),
};

/** Whether a field's name says that its value is a phone number, however that is written. */
export function isPhoneField(name: string, value: string): boolean {
  return /(?:phone|mobile|fax)(?:[ _]?number)?(?:__c)?$/i.test(name) && /\d/.test(value);
}
