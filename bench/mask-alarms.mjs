// What masking hides in a folder of sample files, what it costs, and how it grows on hostile text.
// Usage: node bench/mask-alarms.mjs FOLDER [--show]
import { resolve } from 'node:path';
import Papa from 'papaparse';
import { openInput } from '../dist/src/input/open.js';
import { Limits } from '../dist/src/model/limits.js';
import { MaskConfig } from '../dist/src/privacy/config.js';
import { textMasker } from '../dist/src/privacy/mask-text.js';
import { syncInMemory } from '../dist/src/sync/memory.js';

const folder = resolve(process.argv[2] ?? '.');
const masker = (config) => textMasker(MaskConfig.parse(config));

function strings(value) {
  if (typeof value === 'string') return [{ text: value }];
  return value instanceof Object ? Object.values(value).flatMap(strings) : [];
}

/** Every JSON string, CSV cell and line of extracted PDF text, whether or not a connector would keep it. */
async function samples() {
  const found = [];
  const input = openInput(folder, { encoding: 'latin1', limits: Limits.parse({}) });
  for await (const file of input.files()) {
    if (file.path.endsWith('.json')) found.push(strings(JSON.parse((await file.text()).replace(/^[^[{]*/, '') || '0')));
    if (!file.path.endsWith('.csv')) continue;
    const { data } = Papa.parse(await file.text(), { header: true });
    found.push(data.flatMap((row) => Object.entries(row).map(([label, text]) => ({ label, text: String(text) }))));
  }
  input.close();
  const { files } = await syncInMemory({
    config: { mask: { secrets: false }, sources: { documents: { path: folder } } },
  });
  for (const [path, text] of files) {
    if (path.startsWith('documents/extracted/')) found.push(text.split('\n').map((line) => ({ text: line })));
  }
  return found.flat().filter(({ text }) => text !== '');
}

/** The stretch from the first difference to the last, with some words before it. */
function difference(text, masked) {
  let start = 0;
  let tail = 0;
  while (text[start] === masked[start]) start++;
  while (tail < text.length - start && text.at(-1 - tail) === masked.at(-1 - tail)) tail++;
  return JSON.stringify(
    `${text.slice(Math.max(0, start - 30), start)}«${text.slice(start, text.length - tail).slice(0, 60)}»`,
  );
}

function cpuMilliseconds(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / 1000);
}

const all = await samples();
const characters = all.reduce((sum, { text }) => sum + text.length, 0);
console.log(`${all.length} values, ${characters} characters`);

for (const [name, config] of Object.entries({ secrets: {}, phones: { secrets: false, phones: true } })) {
  const mask = masker(config);
  const hits = all.flatMap(({ text, label }) => {
    const masked = mask(text, label);
    return masked === text ? [] : [{ field: /phone|fax/i.test(label ?? ''), shown: difference(text, masked) }];
  });
  const inText = new Set(hits.flatMap(({ field, shown }) => (field ? [] : [shown])));
  console.log(`${name}: ${hits.length} values changed, ${inText.size} distinct ones outside phone fields`);
  if (process.argv.includes('--show')) for (const shown of inText) console.log(`  ${shown}`);
}

const prose = all.filter(({ text }) => text.includes(' '));
const rounds = Math.ceil(40e6 / prose.reduce((sum, { text }) => sum + text.length, 0));
const mask = masker({});
const cost = cpuMilliseconds(() => {
  for (let round = 0; round < rounds; round++) for (const { text, label } of prose) mask(text, label);
});
console.log(`40 MB of the values that have several words: ${cost} ms of CPU`);

const everything = masker({ emails: true, phones: true });
const hostile = [
  'a',
  '4',
  '4111 ',
  'a@',
  'a.',
  '://a:',
  'password=',
  'token:',
  'eyJ',
  'eyJ-',
  'xoxb-',
  'SG.a',
  'sk-',
  '+1 ',
];
for (const unit of [...hostile, `-----BEGIN PRIVATE ${'KEY'}-----`]) {
  const times = [250_000, 1_000_000].map((size) => {
    const text = unit.repeat(size / unit.length);
    return cpuMilliseconds(() => everything(`${text} ${'b'.repeat(20)}`));
  });
  console.log(`${JSON.stringify(unit)} repeated to 0.25 and 1 MB: ${times.join(' and ')} ms`);
}
