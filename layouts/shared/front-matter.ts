import { inertJson } from './text.js';

/** `{ time }` is an ISO 8601 day or time, written bare so that it greps by prefix and YAML reads it as a date. */
export type FrontMatterValue = string | number | boolean | { time: string } | null | undefined;

const SYNTAX =
  /^[\s\-?:,[\]{}#&*!|>'"%@`]|[\s:]$|:\s|\s#|[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/u;
const KEYWORD = /^(?:~|null|true|false|yes|no|on|off|y|n|<<|=|\+?\.(?:inf|nan))$/i;
const NUMBER_OR_DATE = /^\+?(?:[\d.][\d_.:]*(?:e[-+]?\d+)?|0[box][\da-f_]+)$|^\d{4}-\d\d?-\d\d?(?:$|[t\s]+\d)/i;
const STATUS = /^(?:open|pending|resolved)/;

function isMisread(text: string): boolean {
  return SYNTAX.test(text) || KEYWORD.test(text) || NUMBER_OR_DATE.test(text) || text.includes('## Resolution');
}

/** Flat YAML between `---` lines, one line a key. Empty values are left out. */
export function frontMatter(values: Record<string, FrontMatterValue>): string {
  let lines = '---\n';
  for (const key in values) {
    const value = values[key];
    if (value === null || value === undefined || value === '') continue;
    if (typeof value === 'string') {
      // A bare `source_status: open` on a pending ticket would answer a grep for `status: open`.
      const misleads = key.endsWith('_status') && value !== values.status && STATUS.test(value);
      lines += `${key}: ${misleads || isMisread(value) ? inertJson(value) : value}\n`;
    } else {
      lines += `${key}: ${typeof value === 'object' ? value.time : value}\n`;
    }
  }
  return `${lines}---`;
}
