import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hostileText } from './hostile.js';
import { company, renderWith, settingsWith } from './parts.js';

const UNORDERED = [
  'contacts',
  'opportunities',
  'objects',
  'activities',
  'leads',
  'family',
  'aliases',
  'domains',
  'playbooks',
  'records',
  'channels',
  'threads',
];

function reversed(part) {
  const lists = UNORDERED.filter((key) => key in part).map((key) => [key, part[key].toReversed()]);
  return { ...part, ...Object.fromEntries(lists) };
}

/** What every layout must do, whatever it writes. */
export function testLayout(layout) {
  const settings = settingsWith({ layouts: ['support', 'sales', 'documents', 'sql'], timezone: 'Asia/Kolkata' });
  const treeOf = (parts) => renderWith([layout], parts, settings);

  describe(`the ${layout.name} layout`, () => {
    it('writes only paths that are safe everywhere and differ in more than case', () => {
      const isSafe = (text) => {
        const paths = Object.keys(treeOf(company(text)));
        expect(paths.length).toBeGreaterThan(0);
        expect(new Set(paths.map((path) => path.toLowerCase())).size).toBe(paths.length);
        const unsafe = /^$|^[.-]|[. ]$|[\p{Cc}<>:"\\|?*]|^(?:con|nul)(?:\.|$)/iu;
        const segments = paths.flatMap((path) => path.split('/'));
        expect(segments.filter((name) => unsafe.test(name) || Buffer.byteLength(name) > 255)).toEqual([]);
      };
      fc.assert(fc.property(hostileText, isSafe), {
        seed: 1,
        numRuns: 60,
        examples: [['../../x'], ['営'.repeat(400)]],
      });
    });

    it('gives the same bytes for shuffled input', () => {
      const parts = company();
      const expected = treeOf(parts);
      const shuffles = fc.shuffledSubarray(parts.map(reversed), { minLength: parts.length });
      fc.assert(
        fc.property(shuffles, (shuffled) => {
          expect(treeOf(shuffled)).toEqual(expected);
        }),
        { seed: 1, numRuns: 20 },
      );
    });

    it('leaves its parts as they were', () => {
      const parts = company().map(reversed);
      const before = JSON.stringify(parts);
      treeOf(parts);
      expect(JSON.stringify(parts)).toBe(before);
    });
  });
}
