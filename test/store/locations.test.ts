import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import { greppable } from '../support/cli.js';
import { tempDir, writeFiles } from '../support/files.js';

const HIDE_PEERS = {
  'hooks.mjs': `export const resolve = (name, context, next) =>
    next(/^(pg$|@temporalio|@aws-sdk)/.test(name) ? name + '-is-not-installed' : name, context);`,
  'hide.mjs': `import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);`,
};

function withoutPeers(args, config) {
  const cwd = writeFiles(tempDir(), { ...HIDE_PEERS, 'greppable.yaml': config, 'notes/playbooks/a.md': 'Listen.' });
  return greppable(args, { cwd, env: { NODE_OPTIONS: `--import=${pathToFileURL(join(cwd, 'hide.mjs'))}` } });
}

const NOTES = 'sources: { notes: { path: notes } }';

it('syncs on one machine with none of the optional packages', async () => {
  expect((await withoutPeers(['sync'], NOTES)).status).toBe(0);
});

it.each([
  [['sync'], `state: postgres://db.invalid/greppable\n${NOTES}`, /npm install pg@8$/m],
  [['sync'], `output: s3://bucket/tree\n${NOTES}`, /npm install @aws-sdk\/client-s3@3$/m],
  [['sync', '--cluster'], NOTES, /npm install @temporalio\/client@1 .* pg@8$/m],
  [['worker'], NOTES, /npm install @temporalio\/client@1 .* pg@8$/m],
])('%j names the package that %j lacks', async (args, config, command) => {
  const { status, stderr } = await withoutPeers(args, config);
  expect(stderr).toMatch(command);
  expect(status).toBe(2);
});

it.each([
  ['postgres://ann:hunter2@db.invalid/greppable', 'PGPASSWORD'],
  ['postgres://db.invalid/greppable?password=hunter2', 'PGPASSWORD'],
  ['postgres://ann:hunter2/x@db.invalid/greppable', 'postgres://user@host/database'],
  ['mysql://ann:hunter2@db.invalid/greppable', 'postgres://user@host/database'],
])('refuses %s without repeating its password', async (state, remedy) => {
  const { message } = await loadConfig({ config: { state }, cwd: tempDir(), env: {} }).catch((error) => error);
  expect(message).toContain(remedy);
  expect(message).not.toContain('hunter2');
});

it('refuses to copy to a URL with a password', async () => {
  const { status, stderr } = await withoutPeers(['state', 'copy', '--to', 'postgres://ann:hunter2@db.invalid/a'], '');
  expect(stderr).toBe('error: --to holds a password; set PGPASSWORD in the environment or .env instead.\n');
  expect(status).toBe(2);
});
