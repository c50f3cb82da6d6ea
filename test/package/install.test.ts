import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { readTree, tempDir, writeFiles } from '../support/files.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A user's shell: without the settings that `npm run` and vitest hand to their children. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|VITEST|NODE_ENV$)/.test(name)));
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

function project(...packages) {
  const dir = writeFiles(tempDir(), { 'package.json': { private: true, type: 'module' } });
  run(dir, 'npm', 'install', '--no-audit', '--no-fund', ...packages);
  return dir;
}

function syncsTheExampleCompany(dir) {
  cpSync(join(ROOT, 'examples/company'), join(dir, 'company'), { recursive: true });
  const report = JSON.parse(
    run(dir, 'npx', '--no', 'greppable', 'sync', '--config', 'company/greppable.yaml', '--strict', '--json'),
  );
  expect(report.sources.map(({ name, changed }) => [name, changed > 0])).toEqual(
    ['salesforce', 'gong', 'slack', 'documents', 'notes'].map((name) => [name, true]),
  );
  const extracted = Object.entries(readTree(join(dir, 'output'))).filter(([path]) =>
    path.startsWith('documents/extracted/'),
  );
  expect(extracted.join()).toMatch(/automatically renew/i);
}

describe('installed from npm pack', () => {
  let dir: string;
  beforeAll(() => {
    const packs = tempDir();
    run(ROOT, 'npm', 'pack', '--pack-destination', packs);
    dir = project(
      join(packs, readdirSync(packs)[0]),
      'vitest@4',
      'just-bash@3.6.0',
      'zod@4',
      'typescript',
      '@types/node@20',
    );
  });

  test('the command syncs every kind of export, PDFs included', () => syncsTheExampleCompany(dir));

  test('the example test on a fixture tree passes', () => {
    cpSync(join(ROOT, 'examples/vitest'), join(dir, 'test'), { recursive: true });
    const report = JSON.parse(run(dir, 'npx', '--no', 'vitest', 'run', '--reporter=json'));
    expect([report.success, report.numPassedTests > 0]).toEqual([true, true]);
  });

  test('the example plugin adds its source and its layout', () => {
    cpSync(join(ROOT, 'examples/plugin'), join(dir, 'plugin'), { recursive: true });
    run(join(dir, 'plugin'), 'npx', '--no', 'greppable', 'sync');
    expect(readTree(join(dir, 'plugin/output'))).toMatchObject({
      'customers/cust_001000000000001AAA/tickets/ticket_review-101.md': expect.stringContaining('Exports time out.'),
      'inbox/cust_001000000000001AAA/review-101.json':
        '{"customer":"Harbor Freight Lines","said":"Exports time out."}\n',
    });
  });

  test('its types hold for a strict program', () => {
    writeFiles(dir, {
      'program.ts': `import { sync } from 'greppable';
        import { fixture } from 'greppable/fixtures';
        export const written: number = (await sync({ source: 'slack', from: 'export.zip' })).files.written;
        export const { customers } = await fixture({ customers: 2 });
        // @ts-expect-error
        await sync({ dryRun: 'yes' });`,
    });
    const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2022'];
    expect(run(dir, 'npx', '--no', '--', 'tsc', ...flags, 'program.ts')).toBe('');
  });

  test("the cluster's packages are not installed, and asking for one gives the command that does it", () => {
    expect(['pg', '@temporalio', '@aws-sdk'].filter((name) => existsSync(join(dir, 'node_modules', name)))).toEqual([]);
    const toBucket = [
      'sync',
      '--source',
      'notes',
      '--from',
      'node_modules/greppable/docs',
      '--out',
      's3://bucket/tree',
    ];
    expect(() => run(dir, 'npx', '--no', 'greppable', ...toBucket)).toThrow(/npm install .*@aws-sdk\/client-s3/);
  });
});

test('installed from a git URL, the command syncs', () => {
  syncsTheExampleCompany(project(`git+${pathToFileURL(ROOT)}`));
});

test('in a fresh clone, npm start alone syncs the example, and the commands that it suggests find something', () => {
  const clone = tempDir();
  run(clone, 'git', 'clone', '--quiet', ROOT, '.');
  const suggestions = run(clone, 'npm', 'start').match(/(?<=^ {2})(?:cat|cut|grep) .*/gm);
  expect(suggestions.length).toBeGreaterThan(2);
  for (const command of suggestions) expect(run(join(clone, 'examples/output'), 'sh', '-c', command)).not.toBe('');
  expect(run(clone, 'git', 'status', '--porcelain')).toBe('');
  expect(run(clone, 'npm', 'run', 'sync', '--', '--source', 'gong', '--from', 'examples/company/gong')).toContain(
    join(clone, 'output'),
  );
});
