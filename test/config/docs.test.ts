import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { connectors } from '../../connectors/registry.js';
import { loadConfig } from '../../src/config/load.js';
import { ConfigFile, SharedSourceKeys } from '../../src/config/schema.js';
import { Limits } from '../../src/model/limits.js';
import { greppable } from '../support/cli.js';
import { tempDir, writeFiles } from '../support/files.js';

const read = (path) => readFileSync(path, 'utf8');
const pages = [
  'README.md',
  ...readdirSync('docs', { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];
const unmentioned = (page, names) =>
  names.filter((name) => !new RegExp(`\`(?:[\\w.]+\\.)?${name}\\b`).test(read(page)));
const keysOf = (schema) => Object.keys(schema.toJSONSchema({ io: 'input', unrepresentable: 'any' }).properties);

test("the config page names every key and each limit's default, and its example loads", async () => {
  expect(unmentioned('docs/config.md', [...keysOf(ConfigFile), ...keysOf(SharedSourceKeys)])).toEqual([]);
  for (const [key, value] of Object.entries(Limits.parse({})))
    expect(read('docs/config.md')).toContain(`| \`${key}\` | ${value} |`);
  const [, example] = /```yaml\n(.*?)```/s.exec(read('docs/config.md'));
  const { sources } = await loadConfig({ cwd: writeFiles(tempDir(), { 'greppable.yaml': example }) });
  expect(sources.every(({ configured }) => configured)).toBe(true);
});

test.each(connectors)("$name's page names each of its keys", ({ name, config }) => {
  expect(unmentioned(`docs/sources/${name}.md`, keysOf(config))).toEqual([]);
});

test('the commands page names every command, and every option of sync', async () => {
  const listed = async (args, pattern) => (await greppable([...args, '--help'])).stdout.match(pattern);
  const commands = await listed([], /(?<=^ {2})(?!help)[a-z]+/gm);
  const options = await listed(['sync'], /(?<=^ {2})--[a-z-]+/gm);
  expect(commands).toContain('sync');
  expect(unmentioned('docs/commands.md', [...commands, ...options])).toEqual([]);
});

test('every link between pages leads somewhere, and the README lists every page', () => {
  const links = (page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(page), target));
  expect(pages.flatMap(links).filter((target) => !existsSync(target))).toEqual([]);
  expect(pages.slice(1).filter((page) => !links('README.md').includes(page))).toEqual([]);
});
