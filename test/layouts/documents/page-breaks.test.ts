import { describe, expect, it } from 'vitest';
import { extractedText } from '../../../layouts/documents/extracted.js';
import { documentOf } from './support.js';

const FOOT = 'Either party may end this Agreement by giving the other party thirty';

describe('a page break', () => {
  it('does not cut a phrase, and leaves the next page whole', () => {
    const text = extractedText(documentOf(`${FOOT}\n- 1 -`, '(30) days of notice. Fees stay due.'));
    expect(text.split('\n')).toEqual([
      '=== page 1 ===',
      `${FOOT} (30) days of notice. [runs on to page 2]`,
      '- 1 -',
      '=== page 2 ===',
      '(30) days of notice. Fees stay due.',
      '',
    ]);
  });

  it.each([
    ['a full stop', `${FOOT} days.`, 'iPads are supplied.'],
    ['a new clause', FOOT, '4.2 Fees stay due.'],
    ['a heading', FOOT, 'SCHEDULE A'],
    ['a table', FOOT, 'seats | 40.00'],
  ])('joins nothing at %s', (_, foot, head) => {
    expect(extractedText(documentOf(foot, head))).not.toContain('runs on');
  });
});
