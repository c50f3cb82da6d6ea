import { posix } from 'node:path';
import { sha256 } from '../../../src/model/digest.js';
import type { InputFile } from '../../../src/model/input.js';
import { withoutUndefined } from '../../shared/defined.js';
import type { Call, Transcript } from '../mapping.js';
import { findDay } from '../time.js';
import { type Download, parseCallPage } from './call-page.js';
import { parseSubtitles } from './subtitles.js';

export const isDownload = (file: InputFile): boolean => /\.(?:txt|vtt|srt)$/i.test(file.path);

const GONG_ID = /^\d{16,20}$/;

/** A downloaded transcript as records, or `undefined` when the text is none. */
export function downloadRecords(
  path: string,
  text: string,
): { call?: Call; transcript: Transcript; unreadDate?: string } | undefined {
  const download = (/\.txt$/i.test(path) ? parseCallPage(text) : undefined) ?? asSubtitles(text);
  if (!download) return undefined;
  const { call, turns, unreadDate } = download;
  const name = posix.parse(path).name.normalize('NFC');

  // Bare speech in a file named by a call's id belongs to that call, and has nothing to say about it.
  if (GONG_ID.test(name) && call.title === undefined) return { transcript: { kind: 'transcript', id: name, turns } };

  const id = derivedId(download);
  return {
    call: withoutUndefined({ kind: 'call', id, ...call, title: call.title ?? name, day: call.day ?? findDay(name) }),
    transcript: { kind: 'transcript', id, turns },
    unreadDate,
  };
}

function asSubtitles(text: string): Download | undefined {
  const turns = parseSubtitles(text);
  return turns.length > 0 ? { call: {}, turns } : undefined;
}

/** From what was said, when and with whom, so that a moved, renamed or re-saved file is still the same call. */
function derivedId({ call, turns }: Download): string {
  const speech = turns.flatMap(({ sentences }) => sentences.map(({ startMs, text }) => [startMs, text]));
  return `dl-${sha256(JSON.stringify([call.day, call.company, speech]).normalize('NFC')).slice(0, 16)}`;
}
