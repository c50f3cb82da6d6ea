import { readFileSync } from 'node:fs';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { slack as connector } from '../../../connectors/slack/index.js';
import { FakeSlack } from '../../fakes/slack.js';

describe('checking a Slack token', () => {
  let slack: FakeSlack;
  const check = (settings = {}, env = slack.env) =>
    connector.check({
      config: connector.config.parse({ ...slack.settings, ...settings }),
      env,
      signal: new AbortController().signal,
      requests: { timeoutSeconds: 30, retries: 0, backoffSeconds: 0, maxWaitSeconds: 1 },
    });
  const problems = async (...args) => (await check(...args)).filter(({ ok }) => !ok).map(({ detail }) => detail);

  beforeEach(async () => {
    slack = await new FakeSlack().start();
    const help = slack.addChannel('help');
    slack.reply(help, slack.post(help, new Date(1e12), 'U1', 'Question'), new Date(2e12), 'U1', 'Answer');
    slack.addChannel('deal-acme', { is_private: true });
    slack.addChannel('lounge', { is_member: false });
  });
  afterEach(() => slack.server.stop());

  it('passes with the scopes of the example manifest', async () => {
    const manifest = parse(readFileSync(new URL('../../../examples/slack-app-manifest.yaml', import.meta.url), 'utf8'));
    slack.scopes = new Set(manifest.oauth_config.scopes.bot);
    const findings = await check();
    expect(findings.filter(({ ok }) => !ok)).toEqual([]);
    expect(findings.at(-1)).toMatchObject({ subject: 'read #help', detail: 'history and threads are readable' });
  });

  it.each(['users:read', 'channels:read', 'channels:history', 'groups:history'])('asks for %s', async (scope) => {
    slack.scopes.delete(scope);
    expect(await problems({ channels: ['*', 'deal-*'] })).toEqual([expect.stringContaining(scope)]);
  });

  it('names a refused token, a pattern with no match and a channel to join', async () => {
    expect(await problems({}, { SLACK_TOKEN: 'xoxb-wrong' })).toEqual([
      expect.stringMatching(/invalid_auth.*SLACK_TOKEN/),
    ]);
    expect(await problems({ channels: ['lounge', 'hlep'] })).toEqual([
      expect.stringContaining('"hlep"'),
      expect.stringContaining('#lounge'),
    ]);
  });
});
