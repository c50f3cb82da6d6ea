import { isDeepStrictEqual } from 'node:util';
import { objectIn } from '../audit/tally.js';
import type { TraceLine } from '../trace/line.js';
import type { ExpectedCall } from './data-set.js';

/** A number on its own: no part of a date or of an id such as INV-1001-030. */
const NUMBER = /(?<![\p{L}\d.,]|[\p{L}\d]-)-?\d+(?:,\d{3})*(?:\.\d+)?(?![\p{L}\d]|[-.,]\d)/gu;

function words(text: string): string {
  const found = text
    .normalize('NFKC')
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return ` ${found?.join(' ') ?? text.trim()} `;
}

/** Whether a reply holds the expected words in order, or the expected number however it is written. */
export function holdsAnswer(reply: string, expected: string): boolean {
  if (!/^-?\d{1,15}(?:\.\d+)?$/.test(expected)) return words(reply).includes(words(expected));
  return (reply.match(NUMBER) ?? []).some((number) => Number(number.replaceAll(',', '')) === Number(expected));
}

export function wasCalled({ tool, arguments: expected }: ExpectedCall, lines: TraceLine[]): boolean {
  return lines.some((line) => {
    if (line['gen_ai.tool.name'] !== tool || line['error.type']) return false;
    const passed = objectIn(line['gen_ai.tool.call.arguments']);
    return Object.entries(expected).every(([name, value]) => isDeepStrictEqual(passed[name], value));
  });
}
