import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { FakeGithub } from '../fakes/github.js';
import { FakeSalesforce } from '../fakes/salesforce/index.js';
import { FakeServer } from '../fakes/server.js';
import { greppable, MAIN } from '../support/cli.js';
import { grep, readTree, tempDir, writeFiles } from '../support/files.js';

const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 100 });
const withConfig = (text) => writeFiles(tempDir(), { 'greppable.yaml': text, 'notes/playbooks/a.md': 'Listen.' });
const NOTES = 'sources:\n  notes:\n    path: notes\n';

it('follows a changed ticket, reports a source that is down, and ends cleanly on SIGTERM', async () => {
  const [salesforce, github] = [await new FakeSalesforce().start(), await new FakeGithub().start()];
  const AccountId = salesforce.org.insert('Account', { Name: 'Acme' });
  const ticket = salesforce.org.insert('Case', { AccountId, CaseNumber: '00001001', Subject: 'Login loops' });
  github.addRepository('larkspur/support').open('2024-01-01', 'Export is slow');
  const sources = {
    salesforce: {},
    github: { apiUrl: github.apiUrl, repos: ['larkspur/support'], requests: { retries: 0 } },
  };
  const cwd = withConfig({ schedule: '* * * * * *', sources });
  const env = { ...salesforce.env, ...github.env };
  const child = spawn(process.execPath, [MAIN, 'schedule', '--listen', '127.0.0.1:0'], { cwd, env });
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await Promise.all([salesforce.stop(), github.server.stop()]);
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
  const lines = () => output.stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  const inTree = (text) => eventually(() => expect(grep(readTree(join(cwd, 'output')), text)).not.toEqual([]));

  await inTree('Login loops');
  await inTree('Export is slow');
  const { url } = await eventually(() => lines().filter(({ event }) => event === 'started')[0] ?? expect.fail());
  const get = async (path) => {
    const response = await fetch(url + path);
    return { status: response.status, text: await response.text() };
  };
  expect(await get('/healthz')).toEqual({ status: 200, text: '{"healthy":true,"reasons":[]}\n' });
  expect((await get('/')).status).toBe(404);

  salesforce.org.update(ticket, { Subject: 'Login loops on Safari' });
  await inTree('Login loops on Safari');

  await github.server.stop();
  await eventually(async () =>
    expect(await get('/healthz')).toEqual({ status: 503, text: expect.stringContaining('github is failing') }),
  );
  const metrics = (await get('/metrics')).text;
  expect(metrics).toContain('greppable_source_healthy{source="github"} 0');
  expect(metrics).toContain('greppable_source_healthy{source="salesforce"} 1');
  expect(metrics).toMatch(/^greppable_runs_total\{result="failed"\} [1-9]/m);
  expect((await greppable(['status'], { cwd })).stdout).toMatch(/github failed in its latest run, at .*connection/);

  await github.server.start();
  await eventually(async () => expect((await get('/healthz')).status).toBe(200));

  child.kill('SIGTERM');
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(lines().at(-1).event).toBe('stopped');
  expect(output.stderr).toBe('');
  const runs = lines().flatMap(({ event }) => (event.startsWith('sync-') ? [event === 'sync-started'] : []));
  expect(runs).toEqual(runs.map((_, index) => index % 2 === 0));
  const secrets = Object.entries(env).flatMap(([name, value]) => (/SECRET|TOKEN/.test(name) ? [value] : []));
  expect(secrets.length).toBeGreaterThan(1);
  for (const secret of secrets) expect(output.stdout + metrics).not.toContain(secret);
});

it.each([
  [`${NOTES}schedule: "61 * * * *"`, [], 'greppable.yaml:4: schedule: 61 is no valid minute'],
  [`${NOTES}    schedule: "0 0 30 2 *"`, [], 'greppable.yaml:4: sources.notes.schedule: 30 2 is an impossible day'],
  [`${NOTES}schedule: hourly`, [], 'greppable.yaml:4: schedule: is not a cron expression'],
  [`${NOTES}schedule: "0 * * * *"`, ['--cluster', '--listen', '127.0.0.1:0'], 'cannot be used with'],
  [NOTES, [], 'Nothing is scheduled'],
  [`${NOTES}schedule: "0 * * * *"`, ['--listen', '9464'], '--listen takes HOST:PORT'],
])('refuses %j %j', async (config, flags, message) => {
  const result = await greppable(['schedule', ...flags], { cwd: withConfig(config) });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

it('says when its address is taken', async () => {
  const other = await new FakeServer(() => ({})).start();
  onTestFinished(() => other.stop());
  const cwd = withConfig(`${NOTES}schedule: "0 * * * *"`);
  const result = await greppable(['schedule', '--listen', new URL(other.url).host], { cwd });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('it is in use') });
});

it('status gives the next run in the configured time zone', async () => {
  const cwd = withConfig(`${NOTES}timezone: Asia/Tokyo\nschedule: "0 9 * * *"`);
  const [source] = JSON.parse((await greppable(['status', '--json'], { cwd })).stdout).sources;
  expect(source).toMatchObject({ lastAttempt: null, nextRun: expect.stringMatching(/T00:00:00.000Z$/) });
});
