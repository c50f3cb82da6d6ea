import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkQuote } from '../../src/agent/citations.js';
import { markdownLine } from '../../src/agent/text.js';

const LINES = ['It is unpaid: 1,500 EUR.', 'We can’t  sign\tyet', '東京の支社で使います', 'It is unpaid again'];

it.each([
  ['unpaid: 1,500 EUR', 1, 1],
  ["We can't sign yet", 2, 2],
  ['支社で使', 3, 3],
  ['sign yet', 40, 2],
  ['is unpaid', 3, 4],
])('accepts %j cited at line %d, as line %d', (quote, line, trueLine) => {
  const cited = { quote, line };
  expect(checkQuote(cited, LINES, 'f')).toEqual([]);
  expect(cited.line).toBe(trueLine);
});

it.each(['paid: 1,500', '500 EUR', 'unpaid: 1', 'unpaid: 1,50', 'We can', 'We can sign yet', 'EUR. We', '', ' a '])(
  'rejects %j',
  (quote) => {
    expect(checkQuote({ quote, line: 1 }, LINES, 'f')).toHaveLength(1);
  },
);

it("keeps a model's words to one line that loads nothing", () => {
  const words = fc.array(fc.constantFrom('\n', '\r', '\u2028', '\x1b', '#', '!', '[', '\\', '<', 'img', ' ', '---'));
  fc.assert(
    fc.property(words, (parts) => {
      const unescaped = markdownLine(parts.join('')).replace(/\\./g, '_');
      expect(unescaped).not.toMatch(/[\p{Cc}\u2028]|^[#-]|!\[|<img/u);
    }),
    { seed: 6, numRuns: 1000 },
  );
});
