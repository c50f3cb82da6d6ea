import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { cleanTree } from '../../conformance/harness.js';
import { argsOf, callOf } from '../../fakes/slack.js';
import { company, daysAgo, NEXT_SWEEP, NOW, SOON } from './company.js';

describe('changes between syncs', () => {
  it.each([
    ['by the next sweep', { now: NEXT_SWEEP }],
    ['at once with --full', { now: SOON, full: true }],
  ])('finds replies, edits and deletions in 60-day-old threads %s', async (_, options) => {
    const { slack, ann, help, site, service, lines } = await company();
    const root = slack.post(help, daysAgo(60), ann, 'Old question');
    const reworded = slack.reply(help, root, daysAgo(59), ann, 'First wording');
    const withdrawn = slack.reply(help, root, daysAgo(58), ann, 'Withdrawn');
    const plain = slack.post(help, daysAgo(50), ann, 'Never answered');
    await site.sync();

    slack.reply(help, root, NOW, ann, 'Late reply');
    slack.reply(help, plain, NOW, ann, 'First reply');
    slack.edit(help, reworded, NOW, 'Second wording');
    slack.remove(help, withdrawn);
    await site.sync(options);
    for (const text of ['Late reply', 'First reply', 'Second wording']) expect(lines(text), text).toHaveLength(1);
    for (const text of ['First wording', 'Withdrawn']) expect(lines(text), text).toEqual([]);
    expect(site.tree()).toEqual(await cleanTree('slack', service, options.now));
  });

  it('finds recent changes without a sweep, and a renamed channel', async () => {
    const { slack, ann, help, site, service, lines } = await company();
    const root = slack.post(help, daysAgo(5), ann, 'Regretted root');
    slack.reply(help, root, daysAgo(4), ann, 'Kept reply');
    const plain = slack.post(help, daysAgo(3), ann, 'Plain');
    const newest = slack.post(help, daysAgo(2), ann, 'Regretted post');
    slack.edit(help, root, daysAgo(1), 'Regretted root, edited');
    await site.sync();

    slack.remove(help, root);
    slack.remove(help, newest);
    slack.reply(help, plain, NOW, ann, 'Told to all', { subtype: 'thread_broadcast' });
    help.name = 'support';
    await site.sync({ now: SOON });
    expect(lines('Regretted')).toEqual([]);
    expect(lines('Kept reply')).toEqual([expect.stringContaining('support')]);
    expect(lines('Told to all')).toHaveLength(1);
    expect(site.tree()).toEqual(await cleanTree('slack', service, SOON));
  });

  it('does not skip a root posted during a run, just before a reply', async () => {
    const { slack, server, ann, help, site, lines } = await company({ lookbackDays: 0 });
    const root = slack.post(help, daysAgo(1), ann, 'Question');
    slack.reply(help, root, daysAgo(0.5), ann, 'Answer');
    server.onRequest = (request) => {
      if (!callOf('conversations.replies')(request)) return;
      slack.post(help, NOW, ann, 'Slipped in');
      slack.reply(help, root, daysAgo(-0.001), ann, 'Later still');
      server.onRequest = undefined;
    };
    await site.sync();
    expect(lines('Slipped in')).toEqual([]);
    await site.sync({ now: SOON });
    expect(lines('Slipped in')).toHaveLength(1);
  });

  it('keeps what archiving or the free plan hides', async () => {
    const { slack, ann, help, site, lines } = await company();
    const old = slack.addChannel('old');
    slack.post(old, daysAgo(3), ann, 'Kept: archived');
    slack.reply(help, slack.post(help, daysAgo(100), ann, 'Kept: root'), daysAgo(2), ann, 'Kept: broadcast', {
      subtype: 'thread_broadcast',
    });
    slack.post(help, daysAgo(10), ann, 'Kept: visible');
    await site.sync();
    slack.archive(old);
    slack.hiddenBefore = daysAgo(90);
    expect((await site.sync({ now: NEXT_SWEEP })).ok).toBe(true);
    expect(lines('Kept: ')).toHaveLength(4);
  });

  it('removes a channel once it is excluded, and reads it anew when it no longer is', async () => {
    const { slack, ann, help, site, lines } = await company();
    slack.post(help, daysAgo(30), ann, 'Harmless');
    slack.post(slack.addChannel('acme-legal'), daysAgo(30), ann, 'Privileged');
    await site.sync();
    const whole = site.tree();
    await site.sync({ settings: { channels: ['help'] } });
    expect(site.tree()).toEqual(whole);
    await site.sync({ settings: { excludeChannels: ['*-legal'] } });
    expect([...lines('Privileged'), ...lines('acme-legal')]).toEqual([]);
    expect(lines('Harmless')).toHaveLength(1);
    await site.sync();
    expect(site.tree()).toEqual(whole);
  });

  it('reaches back to `since`, and further when it moves', async () => {
    const { slack, ann, help, site, lines } = await company();
    for (const day of ['04-01', '04-30', '05-01']) slack.post(help, new Date(`2024-${day}`), ann, `Note ${day}`);
    await site.sync({ settings: { since: '2024-05-01' } });
    expect(lines('Note ')).toEqual([expect.stringContaining('Note 05-01')]);
    await site.sync({ now: SOON, settings: { since: '2024-04-15' } });
    expect(lines('Note ')).toHaveLength(2);
  });

  it('equals a first sync after any changes and a sweep', async () => {
    const step = fc.tuple(fc.constantFrom('post', 'reply', 'broadcast', 'edit', 'remove', 'sync'), fc.nat(40));
    const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 30 }), async (steps) => {
      const { slack, server, ann, help, site, service } = await company();
      slack.pageSize = 2;
      // The oldest message of a channel bounds what can be known to be deleted, so it stays.
      const ids = [90, 60, 30, 5, 1].map((day) => slack.post(help, daysAgo(day), ann, `Day ${day}`)).slice(1);
      await site.sync();
      for (const [index, [action, pick]] of steps.entries()) {
        const now = daysAgo(-(index + 1) / 100);
        const target = help.messages.get(ids[pick % ids.length]);
        const subtype = action === 'broadcast' ? 'thread_broadcast' : undefined;
        if (action === 'sync') await site.sync({ now, allowDeletes: true });
        else if (action === 'post') ids.push(slack.post(help, now, ann, `Post ${index}`));
        else if (!target || target.subtype === 'tombstone') continue;
        else if (action === 'edit') slack.edit(help, target.ts, now, `Edit ${index}`);
        else if (action === 'remove') slack.remove(help, target.ts);
        else ids.push(slack.reply(help, target.thread_ts ?? target.ts, now, ann, `Reply ${index}`, { subtype }));
      }
      await site.sync({ now: NEXT_SWEEP, allowDeletes: true });
      expect(site.tree()).toEqual(await cleanTree('slack', service, NEXT_SWEEP));
      const bounds = server.requests.map(argsOf).flatMap(({ oldest, latest }) => [oldest, latest]);
      for (const bound of bounds.filter(Boolean)) expect(bound).toMatch(/^\d+\.\d{6}$/);
    });
    await fc.assert(property, { seed: 7, numRuns: 5 });
  });
});
