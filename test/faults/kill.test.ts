import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { greppable, MAIN } from '../support/cli.js';
import { readTree, tempDir } from '../support/files.js';
import { exportsOf } from './company.js';

const KILLS = Number(process.env.KILLS ?? 6);

const everything = (dir) => readdirSync(dir, { recursive: true }).sort();

/** Syncs, and gives the times since its start at which it first reported progress and at which it ended. */
async function timedSync(args) {
  const start = performance.now();
  const child = spawn(process.execPath, [MAIN, ...args], { stdio: ['ignore', 'ignore', 'pipe'] });
  let reading = 0;
  child.stderr.once('data', () => {
    reading = performance.now() - start;
  });
  expect((await once(child, 'exit'))[0]).toBe(0);
  return { reading, end: performance.now() - start };
}

/** Reads the tree over and over, as an agent would, and gives the files that were neither of their two versions. */
async function readBeside(child, out, versions) {
  const paths = Object.keys(versions.at(-1));
  const torn = [];
  for (let index = 0; child.exitCode === null && child.signalCode === null; index++) {
    const path = paths[index % paths.length];
    try {
      const content = readFileSync(join(out, path), 'utf8');
      if (!versions.some((version) => version[path] === content)) torn.push(path);
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
    }
    if (index % 100 === 0) await sleep(1);
  }
  return torn;
}

test(`a sync killed at ${KILLS} random moments shows no half file, and the next one finishes it`, {
  timeout: 120_000 + KILLS * 60_000,
}, async () => {
  const days = [await exportsOf(40), await exportsOf(40, 45)];
  const references = [];
  for (const [index, args] of days.entries()) {
    const dir = tempDir();
    if (index > 0) cpSync(references[0].dir, dir, { recursive: true });
    const times = await timedSync(args(join(dir, 'tree')));
    references.push({ dir, args, times, tree: readTree(join(dir, 'tree')) });
  }

  let killed = 0;
  for (const [round, share] of fc
    .sample(fc.noBias(fc.integer({ min: 0, max: 1000 })), { seed: 7, numRuns: KILLS })
    .entries()) {
    // Even rounds kill a first sync, odd ones a later sync that replaces and removes files.
    const { args, times, tree, dir: clean } = references[round % 2];
    const dir = tempDir();
    const out = join(dir, 'tree');
    if (round % 2) cpSync(references[0].dir, dir, { recursive: true });

    const child = spawn(process.execPath, [MAIN, ...args(out)], { stdio: ['ignore', 'ignore', 'pipe'] });
    const reader = readBeside(child, out, [references[0].tree, tree]);
    await once(child.stderr, 'data');
    await sleep(((times.end - times.reading) * share) / 1000);
    child.kill('SIGKILL');
    expect(await reader).toEqual([]);
    if (child.signalCode) killed++;

    const next = await greppable(args(out));
    expect(next.status, next.stderr).toBe(0);
    expect(readTree(out)).toEqual(tree);
    expect(everything(dir)).toEqual(everything(clean));
    rmSync(dir, { recursive: true });
  }
  if (process.env.KILLS) console.log(`${killed} of ${KILLS} runs were still going when killed`);
  expect(killed).toBeGreaterThan(0);
});
