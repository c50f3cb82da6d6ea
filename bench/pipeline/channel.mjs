// One customer's channel of a million messages.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { timedSync } from './measure.mjs';
import { count, memoryRow, time } from './rows.mjs';

const MESSAGES = 1_000_000;
const DAYS = 365;
const PEOPLE = 200;
const START = Date.UTC(2024, 0, 1) / 1000;
const CONFIG = `sources: { slack: { export: slack }, salesforce: { export: salesforce } }
links: { channels: [{ match: "ext-{customer}", audience: customer }] }
`;

/** Every fourth message opens a thread, and the next one replies to it. */
function message(index) {
  const tsOf = (number) => `${START + Math.floor((number * DAYS * 86_400) / MESSAGES)}.000100`;
  const text = `Route ${index} left the depot late again, and the dispatch board still shows the old times for it.`;
  const thread = index % 4 < 2 ? { thread_ts: tsOf(index - (index % 4)) } : {};
  return { type: 'message', user: `U${index % PEOPLE}`, ts: tsOf(index), text, ...thread };
}

export function channelExport(inputs) {
  const folder = join(inputs, 'channel');
  if (existsSync(join(folder, 'greppable.yaml'))) return folder;
  const save = (path, value) => writeFileSync(join(folder, 'slack', path), JSON.stringify(value));
  for (const path of ['slack/ext-acme', 'salesforce']) mkdirSync(join(folder, path), { recursive: true });
  save('channels.json', [{ id: 'C1', name: 'ext-acme' }]);
  save(
    'users.json',
    Array.from({ length: PEOPLE }, (_, index) => ({ id: `U${index}`, real_name: `Person ${index}` })),
  );
  for (let day = 0, index = 0; day < DAYS; day++) {
    const messages = [];
    while (index < ((day + 1) * MESSAGES) / DAYS) messages.push(message(index++));
    save(`ext-acme/${new Date((START + day * 86_400) * 1000).toISOString().slice(0, 10)}.json`, messages);
  }
  writeFileSync(join(folder, 'salesforce/Account.csv'), 'Id,Name\n001000000000001AAA,Acme\n');
  writeFileSync(join(folder, 'greppable.yaml'), CONFIG);
  return folder;
}

export async function* channel({ inputs, scratch }) {
  const run = await timedSync(['--out', join(scratch, 'channel-tree')], { cwd: channelExport(inputs) });
  const { changed, unassigned } = run.report.sources.find(({ name }) => name === 'slack');
  if (changed < MESSAGES || unassigned > 0) throw new Error('The channel did not reach its customer whole.');
  const measured = `${time(run.seconds)}, ${count(run.report.files.written)} files`;
  yield memoryRow(`a channel of ${count(MESSAGES)} messages in a year`, measured, [run]);
}
