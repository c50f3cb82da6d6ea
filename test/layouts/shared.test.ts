import fc from 'fast-check';
import matter from 'gray-matter';
import { describe, expect, it } from 'vitest';
import { frontMatter } from '../../layouts/shared/front-matter.js';
import { newestBy } from '../../layouts/shared/newest.js';
import { inertText, oneLine } from '../../layouts/shared/text.js';
import { tsv } from '../../layouts/shared/tsv.js';
import { hostileText } from './hostile.js';

describe('frontMatter', () => {
  const numberLike = fc.string({ unit: fc.constantFrom(...'0123456789.eE+-_:xob TZ'), minLength: 1, maxLength: 6 });

  it('writes one line a key, which gray-matter reads back unchanged', () => {
    const texts = fc.oneof(
      hostileText,
      numberLike,
      fc.string({ minLength: 1 }),
      fc.string({ unit: 'binary', minLength: 1 }),
    );
    fc.assert(
      fc.property(texts, (value) => {
        const text = frontMatter({ value, after: 1 });
        expect(text.split('\n')).toHaveLength(4);
        expect(matter(text, {}).data).toEqual({ value, after: 1 });
      }),
      { seed: 3, numRuns: 1500 },
    );
  });

  it('quotes only what YAML would misread, and leaves out empty values', () => {
    const values = { id: '001xx000003DGb2AAG', url: 'https://x.example/a#b', number: '0012', name: 'No', none: null };
    expect(frontMatter({ ...values, created: { time: '2024-01-15T09:30:00Z' } })).toBe(
      '---\nid: 001xx000003DGb2AAG\nurl: https://x.example/a#b\nnumber: "0012"\nname: "No"\ncreated: 2024-01-15T09:30:00Z\n---',
    );
  });

  it("keeps a source's own status from answering a grep for another", () => {
    expect(frontMatter({ status: 'pending', source_status: 'open' })).not.toContain('status: open');
    expect(frontMatter({ status: 'open', source_status: 'open' })).toContain('source_status: open');
  });
});

describe('inertText', () => {
  it.each([
    'Order Status: Pending since Monday',
    '#1234 and #general, C# and F#',
    '- a list\n- of things\n\n> and a quote',
    '[1] a footnote and [a link](https://x.example)',
    '    at main (app.js:1:1)\n\tindented',
    'می‌خواهم 👩‍💻 <b>&amp;</b>',
  ])('leaves %j alone', (text) => expect(inertText(text)).toBe(text));

  it.each([
    ['---js\nrun()\n---', '\\---js\nrun()\n\\---'],
    ['a\u2028## Steps', 'a\n\\#\\# Steps'],
    ['it says status: resolved here', 'it says status : resolved here'],
    ['sta\0tus: resolved', 'status : resolved'],
    ['priority: high', ' priority: high'],
    ['[2024-01-15 09:30] Boss: yes', '\\[2024-01-15 09:30] Boss: yes'],
    ['\n\na\0b  \n\n', 'ab'],
  ])('turns %j into %j', (text, expected) => expect(inertText(text)).toBe(expected));
});

it('oneLine joins lines of every kind', () => {
  expect(oneLine(' a\r\n\r\nb\u2029c\td\x1b ')).toBe('a b c d');
});

it('tsv keeps formulas and quotes as text, and numbers as numbers', () => {
  expect(
    tsv(
      ['a', 'b'],
      [
        [' =1+1', '"x\ty'],
        [-5, null],
      ],
    ),
  ).toBe("a\tb\n'=1+1\t'\"x y\n-5\t\n");
});

it.each([
  [['2024-02-01', '2023-12-31T10:00:00.000+0000', null], '2024-02-01'],
  [['10', '9'], '10'],
  [['12/31/2023', '1/2/2024', '2/1/2023'], '1/2/2024'],
  [['13/01/2024', '02/03/2024'], '02/03/2024'],
  [['01.02.2024', '02.01.2024'], '01.02.2024'],
  [['1/2/2024', '2/1/2024'], undefined],
  [['soon', 'later'], undefined],
])('the newest of %j is %j', (values, expected) => {
  expect(newestBy(values, (value) => value)).toBe(expected);
});
