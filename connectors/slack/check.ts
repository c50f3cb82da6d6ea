import { z } from 'zod';
import type { ApiContext, Finding } from '../../src/model/connector.js';
import { GreppableError } from '../../src/model/errors.js';
import { SlackApi } from './api.js';
import { ChannelChoice, channelName, privacyOf } from './channels.js';
import type { SlackConfig } from './config.js';
import { listChannels } from './directory.js';
import { isOutOfReach, namesOf } from './pull.js';
import type { WireChannel } from './wire.js';

const Identity = z.object({ team: z.string().nullish(), user: z.string().nullish() });
const Messages = z.object({
  messages: z.array(z.object({ ts: z.unknown(), reply_count: z.number().optional().catch(undefined) })),
});

async function attempt(subject: string, action: () => Promise<string>): Promise<Finding> {
  try {
    return { ok: true, subject, detail: await action() };
  } catch (error) {
    if (error instanceof GreppableError) return { ok: false, subject, detail: error.message };
    throw error;
  }
}

export async function check(context: ApiContext<SlackConfig>): Promise<Finding[]> {
  const signIn = await attempt('sign in', async () => {
    const { team, user } = await new SlackApi(context).call('auth.test', {}, Identity);
    return `as ${user ?? 'an app'} in ${team ?? 'its workspace'}`;
  });
  if (!signIn.ok) return [signIn];

  const api = new SlackApi(context);
  const users = await attempt('list users', async () => {
    await api.call('users.list', { limit: 1 }, z.object({ members: z.array(z.unknown()) }));
    return 'allowed';
  });
  return [signIn, users, ...(await checkChannels(api, new ChannelChoice(context.config)))];
}

async function checkChannels(api: SlackApi, choice: ChannelChoice): Promise<Finding[]> {
  let all: WireChannel[] = [];
  const notes: string[] = [];
  const listing = await attempt('list channels', async () => {
    all = await listChannels(api, choice, (note) => notes.push(note));
    const chosen = all.filter((channel) => !choice.refusal(channel));
    return [`the config chooses ${chosen.length} of ${all.length}.`, ...notes].join(' ');
  });
  if (!listing.ok) return [listing];

  const chosen = all.filter((channel) => !choice.refusal(channel) && !isOutOfReach(api, choice, channel));
  const unjoined = chosen.filter(({ is_member }) => api.isBot && is_member === false);
  const problems = choice.unmatched(all);
  if (unjoined.length > 0) problems.push(`Invite the app to ${namesOf(unjoined)} with /invite.`);
  if (chosen.length === 0) problems.push('There is no channel to read. Invite the app to one with /invite.');
  const findings = [listing, ...problems.map((detail) => ({ ok: false, subject: 'choose channels', detail }))];

  // Scopes go by the kind of conversation, so one of each is enough.
  const readable = chosen.filter((channel) => !unjoined.includes(channel) && !channel.is_archived);
  const samples = new Map(readable.toReversed().map((channel) => [`${privacyOf(channel)} ${channel.is_im}`, channel]));
  for (const channel of samples.values()) {
    findings.push(await attempt(`read #${channelName(channel)}`, () => readSample(api, channel.id)));
  }
  return findings;
}

async function readSample(api: SlackApi, channel: string): Promise<string> {
  const { messages } = await api.call('conversations.history', { channel, limit: 100 }, Messages);
  const root = messages.find(({ reply_count }) => reply_count);
  if (!root) return 'history is readable; it has no recent thread to try';
  await api.call('conversations.replies', { channel, ts: String(root.ts), limit: 1 }, Messages);
  return 'history and threads are readable';
}
