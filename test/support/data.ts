import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe } from 'vitest';

const root = process.env.GREPPABLE_TEST_DATA;

export const hasData = Boolean(root && existsSync(root));

/** A path in the public sample data, which is not part of this repository. */
export const dataPath = (...segments) => join(root ?? '', ...segments);

/** Tests that need that data. Read it inside tests, not while they are collected. */
export function describeWithData(name, tests) {
  describe(name, () => {
    beforeEach((context) => {
      context.skip(!hasData, 'set GREPPABLE_TEST_DATA to the folder of public sample files');
    });
    tests();
  });
}
