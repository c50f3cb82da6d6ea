// The scheduler's memory over many runs, each with one changed issue: node --expose-gc bench/schedule-memory.mjs [runs]
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { metricsOf } from '../dist/src/schedule/metrics.js';
import { Scheduler } from '../dist/src/schedule/scheduler.js';

const runs = Number(process.argv[2] ?? 3000);
let run = 0;

const server = createServer(({ url }, response) => {
  const at = new Date(Date.UTC(2024, 0, 1, 0, run)).toISOString();
  const issue = { id: 1, number: 1, title: `Edit ${run}`, state: 'open', created_at: at, updated_at: at };
  const body = url.includes('/comments') ? [] : url.includes('/issues') ? [issue] : { id: 1, full_name: 'a/b' };
  response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const cwd = mkdtempSync(join(tmpdir(), 'greppable-bench-'));
const github = { apiUrl: `http://127.0.0.1:${server.address().port}`, repos: ['a/b'] };
const config = { schedule: '*/15 * * * *', timezone: 'Europe/Berlin', sources: { github } };
const scheduler = await Scheduler.create({ config, cwd, env: { GITHUB_TOKEN: 'bench-token' } }, () => {});
const metrics = metricsOf(scheduler);
const { signal } = new AbortController();

console.log('runs\theap MB\tresident MB');
for (run = 1; run <= runs; run++) {
  for (const slot of scheduler.slots) slot.retryWithin(0);
  await scheduler.tick(signal);
  if (scheduler.troubles.length > 0) throw new Error(scheduler.troubles.join('\n'));
  await metrics.metrics();
  if (run % Math.ceil(runs / 6) > 0) continue;
  globalThis.gc();
  const { heapUsed, rss } = process.memoryUsage();
  console.log([run, (heapUsed / 2 ** 20).toFixed(1), Math.round(rss / 2 ** 20)].join('\t'));
}
server.close().closeAllConnections();
rmSync(cwd, { recursive: true });
