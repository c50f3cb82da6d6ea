import { GreppableError } from '../../src/model/errors.js';
import type { Limits } from '../../src/model/limits.js';
import type { RecordOf } from '../../src/model/records.js';
import { contentOf, fileNames } from './content.js';
import { withoutTokens } from './markup.js';
import { nameOf } from './people.js';
import { instantOf, messageId, millisecondsOf } from './ts.js';
import type { WireMessage } from './wire.js';

/** Slack does not say when a root was deleted, and no text may ever come back over its tombstone. */
const FINAL_VERSION = '9999-12-31T23:59:59.999Z';

const iso = (milliseconds: number): string => new Date(milliseconds).toISOString();

export function toMessage(channelId: string, message: WireMessage, limits: Limits): RecordOf<'message'> {
  const { ts, thread_ts: root, edited } = message;
  const sentAt = instantOf(ts);
  const record: RecordOf<'message'> = {
    kind: 'message',
    id: messageId(channelId, ts),
    version: FINAL_VERSION,
    channelId,
    sentAt,
    ...(root && root !== ts && { threadId: messageId(channelId, root), threadAt: instantOf(root) }),
    authorId: null,
    authorName: null,
    text: [],
    files: null,
    edited: false,
    removed: true,
  };
  if (message.subtype === 'tombstone') return record;

  return Object.assign(record, authorOf(message), {
    // Edit times are whole seconds, so a quick edit can seem older than its message.
    version: edited ? iso(Math.max(millisecondsOf(edited.ts ?? ts), millisecondsOf(ts) + 2)) : sentAt,
    text: contentOf(message, limits),
    files: fileNames(message),
    edited: Boolean(edited),
    removed: false,
  });
}

function authorOf(message: WireMessage): { authorId: string | null; authorName: string | null } {
  const { user, comment, username, bot_id, bot_profile, user_profile } = message;
  // An export's user list leaves Slackbot out.
  const builtIn = user === 'USLACKBOT' ? 'Slackbot' : undefined;
  const name = (user_profile && nameOf(user_profile)) || username || bot_profile?.name || builtIn;
  return {
    // One webhook posts under many names, so a name of its own beats the bot's id.
    authorId: user || comment?.user || (name ? null : bot_id) || null,
    authorName: name ? withoutTokens(name) : null,
  };
}

export const isLogEntry = ({ subtype }: WireMessage): boolean =>
  subtype === 'message_changed' || subtype === 'message_deleted';

/** The `ts` of the message that a log entry is about. The entry's own is the time of the change. */
export function loggedTs(entry: WireMessage): string {
  const { original_ts, deleted_ts, message, original, previous, previous_message } = entry;
  const ts = original_ts || deleted_ts || (message ?? original ?? previous_message ?? previous)?.ts;
  if (ts) return ts;
  throw new GreppableError(`it is a ${entry.subtype} entry that does not say which message it is about.`);
}

/** The message as a logged edit left it, or nothing when its text stayed the same (a link was unfurled). */
export function toEdited(channelId: string, entry: WireMessage, limits: Limits): RecordOf<'message'> | undefined {
  const ts = loggedTs(entry);
  const before = entry.original ?? entry.previous_message ?? entry.previous;
  const after = entry.message ?? entry;
  if (before && before.text === after.text) return undefined;
  return {
    ...toMessage(channelId, { ...before, blocks: null, ...after, ts, edited: {} }, limits),
    // An entry may lack files and attachments, so it ranks just below the edited message itself.
    version: iso(Math.max(millisecondsOf(entry.ts) - 1000, millisecondsOf(ts) + 1)),
  };
}
