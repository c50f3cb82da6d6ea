import type { ChatPart, RenderSettings, TreeFile } from '../../src/model/layout.js';
import { byText } from '../../src/model/order.js';
import { treePath } from '../../src/model/paths.js';
import { localDay } from '../../src/model/time.js';
import { byThreadTime, channelLabel, threadText } from '../shared/chat.js';
import { frontMatter } from '../shared/front-matter.js';
import { salesPath } from '../shared/paths.js';
import { oneLine, paragraphs } from '../shared/text.js';

function channelList({ channels, month }: ChatPart): string {
  // A month's file would otherwise be rewritten whenever a topic changes.
  if (month) return '';
  return channels
    .toSorted(
      byText(
        ({ channel }) => channelLabel(channel),
        ({ channel }) => channel.id,
      ),
    )
    .map(({ channel, audience }) => {
      const traits = [
        channel.id,
        audience === 'customer' ? 'shared with the customer' : 'internal',
        channel.private && 'private',
        channel.archived && 'archived',
      ];
      const about = [channel.topic, channel.purpose, channel.url].filter(Boolean).join('; ');
      return `- ${oneLine(`${channelLabel(channel)} (${traits.filter(Boolean).join(', ')})${about && `: ${about}`}`)}`;
    })
    .join('\n');
}

function days({ threads, names }: ChatPart, timezone: string): string {
  const lines: string[] = [];
  let current = '';
  for (const thread of threads.toSorted(byThreadTime)) {
    const day = localDay(thread.at, timezone);
    if (day !== current) lines.push(`${current && '\n'}## ${day}\n`);
    current = day;
    lines.push(threadText(thread, { names, timezone, namesChannel: true }));
  }
  return lines.join('\n');
}

export function chatFiles(part: ChatPart, { timezone }: RenderSettings): TreeFile[] {
  const { customer, unassigned, month, hasEarlier, threads } = part;
  const source = threads[0]?.channel.source;
  if (!source) return [];
  const file = month ? ['earlier', `${month}.md`] : ['slack-channel.md'];
  const content = paragraphs(
    frontMatter({ source, customer_id: customer?.id, customer_name: customer?.name, unassigned: unassigned?.reason }),
    `# Slack messages${month ? ` of ${month}` : ''}`,
    channelList(part),
    !month && hasEarlier && 'These are the newest messages. The rest are in earlier/YYYY-MM.md.',
    days(part, timezone),
  );
  if (customer) return [{ path: salesPath(customer, 'slack', ...file), content }];
  return unassigned ? [{ path: treePath('unassigned', unassigned.source, unassigned.name, ...file), content }] : [];
}
