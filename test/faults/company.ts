import { join } from 'node:path';
import { settingsOf } from '../../src/fixtures/options.js';
import { writeExports } from '../../src/fixtures/write-exports.js';
import { tempDir } from '../support/files.js';

/** A made-up company's exports. Gives the arguments that sync them into a tree. */
export async function exportsOf(customers, days = 0) {
  const dir = join(tempDir(), 'exports');
  await writeExports(settingsOf({ customers, days, documents: false }), dir);
  return (out) => ['sync', '--config', join(dir, 'greppable.yaml'), '--out', out];
}
