import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, it } from 'vitest';
import { readTree, writeFiles } from '../support/files.js';
import { ACME_FOLDER, publish, smallTree } from './small-tree.js';

const recipe = (name) => join(import.meta.dirname, '../../examples/sandboxes', name);
const run = (program, ...args) => spawnSync(program, args, { encoding: 'utf8' });

it.each(['just-bash.mjs', 'bash-tool.mjs'])('%s shows one customer and refuses a write', (name) => {
  const tree = smallTree();
  const read = run('node', recipe(name), tree, 'jq -r .name customers/*/profile.json', 'acme.example');
  expect(read).toMatchObject({ stdout: 'Acme\n', stderr: '', status: 0 });
  const write = run('node', recipe(name), tree, 'echo x > AGENTS.md');
  expect(write).toMatchObject({ stderr: expect.stringContaining('read-only'), status: 1 });
});

it("the Vercel Sandbox and E2B recipes fit their SDKs' types", () => {
  expect(run('npx', '--no', '--', 'tsc', '-p', recipe('tsconfig.json'))).toMatchObject({ stdout: '', status: 0 });
});

describe('bubblewrap.sh', () => {
  const probe = run('bwrap', '--unshare-all', '--ro-bind', '/', '/', 'true');
  const unusable = probe.status !== 0;
  const why = `bubblewrap cannot run here: ${probe.error?.message ?? probe.stderr}`;

  it('sees a sync that happens while it runs', async ({ skip }) => {
    skip(unusable, why);
    const tree = smallTree();
    const script = 'cat AGENTS.md; read go; cat AGENTS.md customers/cust_new/profile.json';
    const child = spawn('sh', [recipe('bubblewrap.sh'), tree, 'sh', '-c', script]);
    const closed = once(child, 'close');
    const lines = [];
    for await (const line of createInterface({ input: child.stdout })) {
      if (lines.push(line) > 1) continue;
      publish(tree, 'AGENTS.md', 'replaced\n');
      writeFiles(tree, { 'customers/cust_new/profile.json': 'added\n' });
      child.stdin.end('\n');
    }
    expect(lines).toEqual(['HIDDEN guide', 'replaced', 'added']);
    expect(await closed).toEqual([0, null]);
  });

  it('confines real programs to one customer, read-only', ({ skip }) => {
    skip(unusable, why);
    const tree = smallTree();
    const folder = join(tree, ACME_FOLDER);
    symlinkSync('../cust_globex', join(folder, 'neighbour'));
    symlinkSync(tree, join(folder, 'root'));
    const before = readTree(dirname(tree));
    const script = `grep -Rh "" .; cat ../*/profile.json ${tree}/AGENTS.md; awk 'BEGIN { print "awk ran" }'; rm *.json`;
    const { stdout, stderr } = run('sh', recipe('bubblewrap.sh'), folder, 'sh', '-c', script);
    expect(stdout).toMatch(/Enterprise.*awk ran/s);
    expect(stdout).not.toContain('HIDDEN');
    expect(stderr).toContain('Read-only file system');
    expect(readTree(dirname(tree))).toEqual(before);
    expect(run('sh', recipe('bubblewrap.sh'), `${folder}/neighbour/`, 'ls')).toMatchObject({ stdout: '', status: 2 });
  });
});
