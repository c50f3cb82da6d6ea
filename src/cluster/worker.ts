import { createRequire } from 'node:module';
import { DefaultLogger, makeTelemetryFilterString, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { type Config, loadConfig } from '../config/load.js';
import { GreppableError, UsageError } from '../model/errors.js';
import { stepQueue, WORKFLOW_QUEUE } from './contract.js';
import { stepsFor } from './steps.js';
import { serverFault, serverOf, withClient } from './temporal.js';
import { tenantOf } from './tenant.js';

export interface WorkerOptions {
  /** For each tenant. */
  steps: number;
  log(line: string): void;
  signal: AbortSignal;
}

/** A config that cannot be used is left out, so that it keeps no other tenant waiting. */
async function loadTenants(
  files: readonly (string | undefined)[],
  log: WorkerOptions['log'],
): Promise<Map<string, Config>> {
  const tenants = new Map<string, Config>();
  for (const file of files) {
    try {
      const config = await loadConfig({ config: file });
      const name = tenantOf(config);
      const rival = [...tenants].find(([other, { output }]) => other === name || output === config.output)?.[1];
      if (rival) throw new UsageError(`${file} has the state or output of ${rival.file}. Give each tenant its own.`);
      tenants.set(name, config);
    } catch (error) {
      if (files.length === 1 || !(error instanceof GreppableError)) throw error;
      log(`error: ${error.message}`);
    }
  }
  return tenants;
}

/** Serves the tenants until it is stopped. Steps under way are then handed back, for another worker to finish. */
export async function runWorker(files: readonly (string | undefined)[], options: WorkerOptions): Promise<void> {
  const { steps, log, signal } = options;
  const tenants = await loadTenants(files, log);
  const [first] = tenants.values();
  if (!first) throw new UsageError('None of the configs can be used. Mend the errors above.');
  const server = serverOf(first.env);
  // A worker would go on polling a namespace that does not exist.
  await withClient(first.env, async () => {});

  Runtime.install({
    logger: new DefaultLogger('ERROR', ({ message }) => log(`Temporal: ${message}`)),
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} },
    },
    shutdownSignals: [],
  });
  const connection = await NativeConnection.connect(server.connection).catch((error) => {
    throw serverFault(server, error);
  });
  const shared = { connection, namespace: server.namespace };
  const workflowsPath = createRequire(import.meta.url).resolve('#dist/src/cluster/workflows.js');
  const workers = await Promise.all([
    Worker.create({ ...shared, taskQueue: WORKFLOW_QUEUE, workflowsPath, stickyQueueScheduleToStartTimeout: '3s' }),
    ...Array.from(tenants, ([name, { file }]) =>
      Worker.create({
        ...shared,
        taskQueue: stepQueue(name),
        activities: stepsFor({ file: file as string, log: (line) => log(`${name}: ${line}`) }),
        maxConcurrentActivityTaskExecutions: steps,
        maxConcurrentActivityTaskPolls: 1,
        // Word of a cancellation comes only in answer to a heartbeat.
        maxHeartbeatThrottleInterval: '1s',
      }),
    ),
  ]).catch((error) => {
    throw serverFault(server, error);
  });

  const stop = (): void => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const running = workers.map((worker) => worker.run().finally(stop));
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  for (const [name, { file }] of tenants) log(`${name}: serving ${file}`);
  const failed = (await Promise.allSettled(running)).find((result) => result.status === 'rejected');
  await connection.close();
  if (failed) throw serverFault(server, failed.reason);
}
