import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pathSegment } from '../../src/model/paths.js';

const hostile = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 300, size: 'max' }),
  fc.string({
    unit: fc.constantFrom('.', '..', '/', '\\', ' ', '-', 'CON', 'nul', 'a', ':', '\0', '\ud800', '😀', '.md'),
    maxLength: 6,
  }),
);

test('any text makes one safe name', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const name = pathSegment(text);
      expect(name).not.toMatch(/[\p{Cc}\p{Cs}<>:"/\\|?*]|^[-. ]|[. ]$|^$|^(con|nul)(\.|$)/iu);
      expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255);
      expect(pathSegment(name)).toBe(name);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('names that had to change stay apart, and plain ones stay as they are', () => {
  const texts = ['a/b.md', 'a:b.md', 'a_b.md', `${'x'.repeat(300)}1.md`, `${'x'.repeat(300)}2.md`, '営業 報告.md'];
  const names = texts.map(pathSegment);
  expect(new Set(names).size).toBe(texts.length);
  expect(names.every((name) => name.endsWith('.md'))).toBe(true);
  expect([names[2], names[5]]).toEqual([texts[2], texts[5]]);
});
