import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, expect, vi } from 'vitest';
import { withClient } from '../../src/cluster/temporal.js';
import { tenantOf } from '../../src/cluster/tenant.js';
import { loadConfig } from '../../src/config/load.js';
import { greppable, MAIN } from '../support/cli.js';
import { ENV, startProxy } from './services.js';

/** It only ends a hang. */
export const PATIENCE = { timeout: 240_000, interval: 100 };

const started = [];
afterAll(() => {
  for (const child of started) child.kill('SIGKILL');
});

/** A command that goes on running, with what it has said so far in `log`. */
export function startCommand(args, env = ENV) {
  const child = spawn(process.execPath, [MAIN, ...args], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  started.push(child);
  const command = { child, log: '', exited: once(child, 'exit') };
  child.stderr.on('data', (text) => {
    command.log += text;
  });
  return command;
}

/** A worker process that reaches the bucket through a proxy of its own. */
export async function startWorker(tenants) {
  const proxy = await startProxy();
  const worker = startCommand(['worker', '--config', ...tenants.map(({ config }) => config)], proxy.env);
  await vi.waitFor(() => expect(worker.log).toContain(': serving'), PATIENCE);
  async function stop(signal = 'SIGKILL') {
    worker.child.kill(signal);
    const [status] = await worker.exited;
    proxy.stop();
    return status;
  }
  return Object.assign(worker, { proxy, stop });
}

export async function syncOnCluster({ config }, ...args) {
  const { status, stdout, stderr } = await greppable(['sync', '--cluster', '--json', '--config', config, ...args], {
    env: ENV,
  });
  return { status, stderr, ...(stdout ? JSON.parse(stdout) : {}) };
}

export const nameOf = async ({ config }) => tenantOf(await loadConfig({ config, env: {} }));

/** The events of each of a tenant's workflow runs, once Temporal lists this many as closed. */
export function histories(tenant, count) {
  return withClient(ENV, async (client) => {
    const query = `WorkflowId STARTS_WITH "greppable/${tenant}/" AND ExecutionStatus != "Running"`;
    await expect.poll(async () => (await client.workflow.count(query)).count, PATIENCE).toBeGreaterThanOrEqual(count);
    const found = [];
    for await (const { workflowId, runId } of client.workflow.list({ query })) {
      found.push((await client.workflow.getHandle(workflowId, runId).fetchHistory()).events);
    }
    return found;
  });
}

/** Every text in a value, with payloads decoded. */
export function textIn(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return value instanceof Object ? Object.values(value).map(textIn).join('\n') : String(value);
}
