import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/cluster/**'],
    // No test asserts on time; these only end a hang, even on a loaded machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
