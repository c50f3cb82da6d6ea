import { join } from 'node:path';
import { settingsOf } from '../../src/fixtures/options.js';
import { writeExports } from '../../src/fixtures/write-exports.js';
import { tempDir, writeFiles } from '../support/files.js';
import { ticketExport } from '../support/tickets.js';

const syncArguments = (dir) => (out) => ['sync', '--config', join(dir, 'greppable.yaml'), '--out', out];

/** A made-up company's exports. Gives the arguments that sync them into a tree. */
export async function exportsOf(customers, days = 0) {
  const dir = join(tempDir(), 'exports');
  await writeExports(settingsOf({ customers, days, documents: false }), dir);
  return syncArguments(dir);
}

/** Enough for a second thread to read Slack and to share the writing. Each `shift` moves every ticket on by an account. */
export function exportsForTwoThreads(shift = 0) {
  const dir = join(tempDir(), 'exports');
  const padding = ' '.repeat(5 * 2 ** 20);
  const messages = Array.from({ length: 4000 }, (_, n) => ({
    ts: `${1705311000 + n + shift * 2000}.000100`,
    user: 'U1',
    text: 'Hello',
  }));
  writeFiles(join(dir, 'crm'), {
    ...ticketExport(shift),
    'Contact.csv': `Id,LastName\n003000000000001,Ruiz\n${padding}`,
  });
  writeFiles(dir, {
    'greppable.yaml': 'sources: { salesforce: { export: crm }, slack: { export: slack } }',
    'slack/channels.json': JSON.stringify([{ id: 'C1', name: 'general' }]),
    'slack/general/2024-01-15.json': JSON.stringify(messages) + padding + padding,
  });
  return syncArguments(dir);
}
