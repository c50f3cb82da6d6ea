// Twenty searches of a year of one channel: Mirage, which reads Slack live, against a first sync and grep.
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { here, importFromTests, timed, timedSync } from './measure.mjs';
import { count, note, time } from './rows.mjs';

const VERSION = '0.0.2';
const WORDS = Array.from({ length: 20 }, (_, index) => `topic${String.fromCharCode(97 + index)}`);
const DAYS = 365;
const MESSAGES_A_DAY = 10;
const HOUR = 3_600_000;

export async function installMirage(inputs) {
  const folder = join(inputs, 'mirage');
  if (!existsSync(join(folder, 'package-lock.json'))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{}');
    const packages = ['node', 'core'].map((name) => `@struktoai/mirage-${name}@${VERSION}`);
    await timed('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', ...packages], { cwd: folder });
  }
  copyFileSync(here('mirage-searches.mjs'), join(folder, 'searches.mjs'));
  return folder;
}

/** Each day has one message with a word that is searched for, and each week a thread with one more in its reply. */
function fillYear(slack) {
  const user = slack.addUser('U01', 'Dana Ruiz');
  const channel = slack.addChannel('general');
  const start = Date.now() - (DAYS + 1) * 24 * HOUR;
  for (let day = 0; day < DAYS; day++) {
    const at = (hour) => new Date(start + (day * 24 + hour) * HOUR);
    const word = WORDS[day % WORDS.length];
    const root = slack.post(channel, at(0), user, `A question on ${word} came up.`);
    if (day % 7 === 0) slack.reply(channel, root, at(0.5), user, `This settles ${word}.`);
    for (let hour = 1; hour < MESSAGES_A_DAY; hour++) slack.post(channel, at(hour), user, `Update ${hour} of the day.`);
  }
  return channel;
}

/** The same fake in Mirage's manner (GET, and Slack's search when `canSearch`). */
function frontFor(slack, channel, canSearch) {
  return async ({ path, query }) => {
    const method = path.split('/').at(-1);
    if (method.startsWith('search.')) {
      if (!canSearch) return { body: { ok: false, error: 'not_allowed_token_type' } };
      const word = WORDS.find((each) => query.get('query').includes(each));
      const matches = [...channel.messages.values()].filter(({ text }) => text.includes(word));
      return { body: { ok: true, messages: { matches }, files: { matches: [] } } };
    }
    const headers = { authorization: `Bearer ${slack.token}` };
    const response = await fetch(slack.settings.apiUrl + method, { method: 'POST', headers, body: query });
    return { body: await response.json() };
  };
}

async function syncAndGrep(slack, cwd) {
  writeFileSync(join(cwd, 'slack.yaml'), JSON.stringify({ output: 'slack-tree', sources: { slack: slack.settings } }));
  let { seconds } = await timedSync(['--config', 'slack.yaml'], { cwd, env: { ...process.env, ...slack.env } });
  let hits = 0;
  for (const word of WORDS) {
    const search = await timed('grep', ['-r', word, 'slack-tree'], { cwd });
    seconds += search.seconds;
    hits += search.stdout.trim().split('\n').length;
  }
  return { seconds, hits, requests: slack.server.requests.length };
}

export async function* mirage({ inputs, scratch }) {
  const cwd = await installMirage(inputs);
  const [{ FakeSlack }, { FakeServer }] = [
    await importFromTests('fakes/slack.ts'),
    await importFromTests('fakes/server.ts'),
  ];
  const slack = await new FakeSlack().start();
  slack.pageSize = 200;
  const channel = fillYear(slack);
  // The fake would sort the year again for every request, and the side that asks most would be charged for it.
  const messages = slack.messagesOf(channel);
  slack.messagesOf = () => messages;
  const planted = messages.filter(({ text }) => text.includes('topic')).length;
  const result = (name, { seconds, requests, hits }) =>
    note(`20 searches, ${name}`, `${time(seconds)}, ${count(requests)} requests, ${hits} of ${planted} hits`);

  try {
    yield result('first sync and `grep`', await syncAndGrep(slack, scratch));
    for (const canSearch of [false, true]) {
      const front = await new FakeServer(frontFor(slack, channel, canSearch)).start();
      const args = ['searches.mjs', front.url, `${channel.name}__${channel.id}`, ...WORDS];
      const { seconds, stdout } = await timed(process.execPath, args, { cwd }).finally(() => front.stop());
      const name = `Mirage ${VERSION} with a ${canSearch ? 'search' : 'bot'} token`;
      yield result(name, { seconds, requests: front.requests.length, hits: Number(stdout) });
    }
  } finally {
    await slack.server.stop();
  }
}
