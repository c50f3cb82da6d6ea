// How long a 5-customer fixture in memory takes: in a fresh process, Node's own start included, and again after that.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const PROCESSES = 5;
const WARM_RUNS = 7;
const TARGETS = { cold: 1000, warm: 200 };

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

async function measure() {
  const node = performance.now();
  const { fixture } = await import('greppable/fixtures');
  await fixture({ customers: 5 });
  const cold = performance.now();

  const warm = [];
  for (let seed = 2; warm.length < WARM_RUNS; seed++) {
    const start = performance.now();
    await fixture({ customers: 5, seed });
    warm.push(performance.now() - start);
  }
  return { node, cold, warm: median(warm) };
}

if (process.argv[2] === '--child') {
  console.log(JSON.stringify(await measure()));
} else {
  const child = () => JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), '--child']));
  const runs = Array.from({ length: PROCESSES }, child);
  console.log(`Node alone: ${Math.round(median(runs.map((run) => run.node)))} ms`);
  for (const [name, target] of Object.entries(TARGETS)) {
    const time = median(runs.map((run) => run[name]));
    console.log(`${name}: ${Math.round(time)} ms, median of ${PROCESSES} processes (target: under ${target} ms)`);
    if (time >= target) process.exitCode = 1;
  }
}
