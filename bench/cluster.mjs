// scripts/services.sh run node bench/cluster.mjs documents SCAN.pdf CONTRACT.pdf [SCANS]
// scripts/services.sh run node bench/cluster.mjs records [CUSTOMERS]
// Times a first and a second sync on one machine and on workers. Each worker is held to one core by Linux's taskset,
// to stand for a machine of its own: left alone, a single one would parse on every core.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { parse } from 'yaml';

const MAIN = fileURLToPath(new URL('../dist/src/cli/main.js', import.meta.url));
const CONTRACTS_A_SCAN = 3;
const { POSTGRES_URL } = process.env;
if (!POSTGRES_URL) throw new Error('Run this through scripts/services.sh run.');
const home = mkdtempSync(join(tmpdir(), 'greppable-cluster-'));

/** Each copy gets bytes of its own, or it would be parsed only once. */
function documents(scan, contract, scans = 16) {
  mkdirSync(join(home, 'uploads'));
  for (let n = 0; n < scans * (CONTRACTS_A_SCAN + 1); n++) {
    const original = readFileSync(n % (CONTRACTS_A_SCAN + 1) === 0 ? scan : contract);
    writeFileSync(join(home, 'uploads', `${10_000 + n}.pdf`), Buffer.concat([original, Buffer.from(`\n%${n}\n`)]));
  }
  return { sources: { documents: { path: 'uploads' } } };
}

function records(customers = '300') {
  execFileSync(process.execPath, [MAIN, 'fixtures', '--as', 'exports', '--customers', customers, '--out', home]);
  return parse(readFileSync(join(home, 'greppable.yaml'), 'utf8'));
}

const SETUPS = {
  documents: [
    { name: 'local, 1 core', cores: '0' },
    { name: '1 worker of 1 core, bucket', workers: 1, database: true, bucket: true },
    { name: 'local, 2 cores' },
    { name: '2 workers of 1 core, bucket', workers: 2, database: true, bucket: true },
  ],
  records: [
    { name: 'local, SQLite, directory' },
    { name: 'local, PostgreSQL, directory', database: true },
    { name: '2 workers of 1 core, bucket', workers: 2, database: true, bucket: true },
  ],
};

async function startWorker(config, core) {
  const child = spawn('taskset', ['-c', core, process.execPath, MAIN, 'worker', '--config', config]);
  const worker = { child, log: '' };
  child.stderr.on('data', (text) => {
    worker.log += text;
  });
  while (!worker.log.includes(': serving')) {
    if (child.exitCode !== null) throw new Error(worker.log);
    await setTimeout(100);
  }
  return worker;
}

async function timedSync(config, { workers, cores = '0,1' }) {
  const started = performance.now();
  const args = [MAIN, 'sync', '--json', '--config', config, ...(workers ? ['--cluster'] : [])];
  const child = spawn('taskset', ['-c', cores, process.execPath, ...args], { stdio: ['ignore', 'pipe', 'ignore'] });
  const [chunks, [status]] = await Promise.all([child.stdout.toArray(), once(child, 'exit')]);
  if (status !== 0) throw new Error(`The sync of ${config} failed.`);
  return { seconds: +((performance.now() - started) / 1000).toFixed(1), report: JSON.parse(Buffer.concat(chunks)) };
}

/** The seconds between the first starts of the steps, from the workers' logs. */
function phases(workers) {
  const lines = workers.flatMap(({ log }) => log.split('\n')).sort();
  const marks = ['begin starts', 'link starts', 'render starts', 'finish starts', 'done:'].map((mark) =>
    Date.parse(lines.find((line) => line.includes(mark)).split(' ')[0]),
  );
  return ['read', 'link', 'render', 'finish'].map(
    (name, n) => `${name} ${((marks[n + 1] - marks[n]) / 1000).toFixed(1)}`,
  );
}

async function megabytesOf(schema) {
  const client = new pg.Client(POSTGRES_URL);
  await client.connect();
  const size = `select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables where schemaname = $1`;
  const { rows } = await client.query(size, [schema]).finally(() => client.end());
  return Math.round(rows[0].bytes / 1e6);
}

async function measure(settings, setup) {
  const id = `bench_${randomBytes(4).toString('hex')}`;
  const config = join(home, `${id}.yaml`);
  const state = setup.database ? `${POSTGRES_URL}?schema=${id}` : undefined;
  writeFileSync(config, JSON.stringify({ ...settings, state, output: setup.bucket ? `s3://greppable/${id}` : id }));
  const workers = await Promise.all(Array.from({ length: setup.workers ?? 0 }, (_, n) => startWorker(config, `${n}`)));
  try {
    const first = await timedSync(config, setup);
    const second = await timedSync(config, setup);
    return {
      setup: setup.name,
      records: first.report.sources.reduce((sum, { changed }) => sum + changed, 0),
      files: first.report.files.written,
      firstSeconds: first.seconds,
      secondSeconds: second.seconds,
      phases: workers.length > 0 ? phases(workers).join(', ') : undefined,
      databaseMegabytes: setup.database ? await megabytesOf(id) : undefined,
      loadAverage: +loadavg()[0].toFixed(1),
    };
  } finally {
    await Promise.all(workers.map(({ child }) => child.kill() && once(child, 'exit')));
  }
}

try {
  const [load, ...args] = process.argv.slice(2);
  if (!SETUPS[load]) throw new Error('Name the load: documents or records.');
  const settings = { documents, records }[load](...args);
  for (const setup of SETUPS[load]) console.log(JSON.stringify(await measure(settings, setup)));
} finally {
  rmSync(home, { recursive: true, force: true });
}
