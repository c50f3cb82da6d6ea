import { localMinute } from '../../src/model/time.js';
import { oneLine, plainLines, withoutMarkers } from './text.js';

/** A name can neither end the speaker's part of a line nor open a second one. */
function label(text: string | null | undefined): string {
  return oneLine(
    oneLine(text)
      .replace(/[:[\]]/g, ' ')
      .replace(/ {2,}/g, ' '),
  );
}

/** `Dana Ruiz (Acme)` */
export function speaker(name: string | null | undefined, ...notes: (string | false | null | undefined)[]): string {
  const note = label(notes.filter(Boolean).join(', '));
  return `${label(name) || 'Unknown'}${note && ` (${note})`}`;
}

/** Every line of the text behind its time and speaker, so that a hit stands alone and no line can pose as another's. */
export function speechLines(time: string, who: string, text: string | null | undefined): string[] {
  return plainLines(text)
    .filter(Boolean)
    .map((line) => withoutMarkers(`[${time}] ${who}: ${line}`));
}

/** `2024-01-15 09:30` */
export function chatTime(instant: string | null | undefined, timezone: string): string {
  return instant ? localMinute(instant, timezone) : 'undated';
}

/** `00:12:41` into a call. */
export function callTime(milliseconds: number | null): string {
  if (milliseconds === null) return '--:--:--';
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  return [seconds / 3600, (seconds / 60) % 60, seconds % 60]
    .map((value) => String(Math.floor(value)).padStart(2, '0'))
    .join(':');
}
