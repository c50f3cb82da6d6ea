import { hash } from 'node:crypto';
import type { Stats } from 'node:fs';

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content, 'hex');
}

/** Tells two names apart in a path. */
export function shortHash(text: string): string {
  return sha256(text).slice(0, 8);
}

/** Changes whenever a file on disk does, and costs no reading. */
export const diskStamp = ({ size, mtimeMs, ctimeMs }: Stats): string => `${size}:${mtimeMs}:${ctimeMs}`;
