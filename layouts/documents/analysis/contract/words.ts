import { pattern } from '../patterns.js';

export const CONTRACT = pattern`agreement|contract|amendment|addendum|lease|licen[cs]e|memorandum|order form|statement of work|deed|terms|msa|nda|sow|mou`;

/** The contract speaking of itself. */
export const THIS_CONTRACT = pattern`\b(?:(?:this|these) (?:[\w-]+ ){0,5}?${CONTRACT}|the (?:present )?(?:agreement|contract))\b`;

/** Recitals tell of earlier contracts and dates. */
export const RECITALS = pattern`\b(?:whereas|recitals?|witnesseth|w i t n e s s|preamble|background|now,? therefore|agrees? as follows|it is (?:hereby )?agreed)\b`;

/** A table of contents can push a contract's opening words this far in. */
export const OPENING_LENGTH = 20_000;
