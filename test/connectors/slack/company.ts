import { afterEach } from 'vitest';
import { workspace } from '../../conformance/harness.js';
import { FakeSlack } from '../../fakes/slack.js';
import { grep } from '../../support/files.js';

export const NOW = new Date('2024-06-01T12:00:00Z');
export const daysAgo = (days: number) => new Date(NOW.getTime() - days * 86_400_000);
/** Soon enough for no sweep to be due, and late enough for one. */
export const SOON = daysAgo(-0.05);
export const NEXT_SWEEP = daysAgo(-2);

const running: FakeSlack[] = [];
afterEach(() => Promise.all(running.splice(0).map(({ server }) => server.stop())));

/** A workspace with one user and one channel, and an empty tree to sync it into. */
export async function company(settings = {}) {
  const slack = await new FakeSlack().start();
  running.push(slack);
  const ann = slack.addUser('U0ANN', 'Ann Lee');
  const help = slack.addChannel('help');
  const service = { settings: { ...slack.settings, ...settings }, env: slack.env, now: NOW };
  const site = workspace('slack', service);
  const lines = (text: string) => grep(site.tree(), text);
  return { slack, server: slack.server, ann, help, service, site, lines };
}

export const errorsOf = (report) => JSON.stringify(report.sources.flatMap(({ errors }) => errors));
