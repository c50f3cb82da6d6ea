import { CLI, repeat, secondsOf, timed } from './measure.mjs';
import { row, time } from './rows.mjs';

const RUNS = 15;

export async function* help() {
  const node = (...args) => timed(process.execPath, args);
  const pairs = await repeat(RUNS, async () => [await node(CLI, '--help'), await node('-e', '')]);
  const [ours, bare] = [0, 1].map((side) => secondsOf(pairs.map((pair) => pair[side])));
  const targets = { must: 150, push: 50, unit: ' ms' };
  yield row('`--help`, over bare `node`', `${time(ours)} - ${time(bare)}`, (ours - bare) * 1000, targets);
}
