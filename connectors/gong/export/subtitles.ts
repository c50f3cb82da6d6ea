import type { Turn } from '../mapping.js';
import { clockMs } from '../time.js';
import { tidyLines } from './lines.js';

interface Speech {
  startMs: number;
  speaker: string | null;
  text: string;
}

const TIMING = /^((?:\d{1,3}:)?\d\d?:\d\d(?:[.,]\d{1,3})?) ?--> ?\d/;
const VOICE = /<v(?:\.[\w.-]{1,80})? ([^<>]{1,200})>/;
const STYLING = /<\/?(?:[biuv]|c|font|lang|ruby|rt)(?:[ .][^<>]{0,200})?>|<[\d:.]{5,13}>|\{\\an\d\}/gi;
const LABEL = /^(?:- |>> )?([^:!?"]{1,60}): (.+)$/;
const NAME_WORD = /^(?:[^\p{Ll}]|(?:de[lnr]?|van|von|d[aio]s?|du|l[ae]|bin|al|el|y)$|(?:d'|al-))|@/u;
const ENTITIES = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' }));

/** WebVTT or SubRip, with speakers as `<v Name>` or `Name:`. Empty when the text holds no cue. */
export function parseSubtitles(text: string): Turn[] {
  const cues = parseCues(tidyLines(text));
  const voiced = cues.some(({ lines }) => lines.some((line) => VOICE.test(line)));
  const turns: Turn[] = [];
  for (const { startMs, speaker, text: raw } of voiced ? cues.flatMap(byVoice) : byLabel(cues)) {
    const sentence = { startMs, text: decode(raw).trim() };
    if (sentence.text === '') continue;
    const speakerName = speaker && decode(speaker).trim();
    const turn = turns.at(-1);
    if (turn?.speakerName === speakerName) turn.sentences.push(sentence);
    else turns.push({ speakerName, sentences: [sentence] });
  }
  return turns;
}

interface Cue {
  startMs: number;
  lines: string[];
}

function parseCues(lines: string[]): Cue[] {
  const cues: Cue[] = [];
  let inComment = false;
  for (const [index, line] of lines.entries()) {
    const start = TIMING.exec(line)?.[1];
    const opensBlock = lines[index - 1] === '';
    const cue = cues.at(-1);
    if (start) {
      cues.push({ startMs: clockMs(start), lines: [] });
      inComment = false;
    } else if (line === '') inComment = false;
    else if (opensBlock && /^(?:NOTE(?: |$)|STYLE$|REGION$)/.test(line)) inComment = true;
    else if (cue && !inComment && !namesCue(lines, index)) cue.lines.push(line);
  }
  return cues;
}

/** The number or identifier above a cue's times. */
function namesCue(lines: string[], index: number): boolean {
  const [before = '', line = '', next = '', afterNext = ''] = lines.slice(index - 1, index + 3);
  if (!/^\d+$/.test(line)) return before === '' && TIMING.test(next);
  if (next === '') return before === '' && TIMING.test(afterNext);
  return TIMING.test(next);
}

function byVoice({ startMs, lines }: Cue): Speech[] {
  // Splitting on the tag leaves text, then name and text in turn.
  const parts = lines.join(' ').split(VOICE);
  return parts.flatMap((text, index) =>
    index % 2 === 0 ? [{ startMs, speaker: parts[index - 1] ?? null, text: text.replace(STYLING, '') }] : [],
  );
}

/** Speech has colons too ("One thing: ..."), so a label must recur, or look like a name in a file that uses labels. */
function byLabel(cues: Cue[]): Speech[] {
  const plain = cues.map(({ startMs, lines }) => ({ startMs, lines: lines.map((line) => line.replace(STYLING, '')) }));
  const labels = plain.map(({ lines }) => LABEL.exec(lines[0] ?? '')?.[1]);
  const counts = new Map<string, number>();
  for (const label of labels) if (label) counts.set(label, (counts.get(label) ?? 0) + 1);

  const nameLike = (label: string): boolean => label.split(' ').every((word) => NAME_WORD.test(word));
  const mostlyLabelled = labels.filter(Boolean).length > labels.length * 0.8;
  const usesLabels = labels[0] !== undefined || [...counts].some(([label, count]) => count > 1 && nameLike(label));
  const isSpeaker = (label: string): boolean =>
    counts.has(label) && usesLabels && (nameLike(label) || (mostlyLabelled && label.split(' ').length <= 3));

  const speeches: Speech[] = [];
  for (const { startMs, lines } of plain) {
    for (const [index, line] of lines.entries()) {
      const [, label = '', rest = ''] = LABEL.exec(line) ?? [];
      const last = speeches.at(-1);
      if (isSpeaker(label)) speeches.push({ startMs, speaker: label, text: rest });
      else if (last && index > 0) last.text += ` ${line}`;
      else speeches.push({ startMs, speaker: last?.speaker ?? null, text: line });
    }
  }
  return speeches;
}

function decode(text: string): string {
  return text.replace(/&(?:([a-z]{2,4})|#(\d{1,6}|x[\da-f]{1,5}));/gi, (whole, name?: string, code?: string) =>
    name ? (ENTITIES.get(name) ?? whole) : String.fromCodePoint(Number(`0${code}`)),
  );
}
