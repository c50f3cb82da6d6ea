import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UsageError } from '../../model/errors.js';
import { compareText } from '../../model/order.js';
import { isObject, parseJson, problemsOf } from '../validation.js';
import { TraceLine } from './line.js';

/** A folder's trace files, oldest first. */
export function traceFiles(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort(compareText)
    .map((name) => join(folder, name));
}

export const runOf = (file: string): string => basename(file, '.jsonl');

/** The file of a run, given as `last`, a name, the start of one, or a path. */
export function findRun(folder: string, run: string): string {
  if (existsSync(run) && statSync(run).isFile()) return run;
  const files = traceFiles(folder);
  const [file, ...others] = run === 'last' ? files.slice(-1) : files.filter((path) => runOf(path).startsWith(run));
  if (!file) throw new UsageError(`There is no run "${run}" in ${folder}. "greppable trace" lists the runs.`);
  if (others.length > 0) throw new UsageError(`${others.length + 1} runs start with "${run}". Give more of the name.`);
  return file;
}

async function* linesOf(chunks: AsyncIterable<string>): AsyncIterable<string> {
  let unfinished = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
  yield unfinished;
}

/** Other agents write `null` for an attribute that does not apply. */
function withoutNulls(value: unknown): unknown {
  if (!isObject(value) || !Object.values(value).includes(null)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, attribute]) => attribute !== null));
}

/** A line that is no trace line, such as the last one of a killed run, is passed over with a warning. */
export async function* parseTrace(
  label: string,
  chunks: AsyncIterable<string>,
  warn: (message: string) => void,
): AsyncIterable<TraceLine> {
  let number = 0;
  for await (const text of linesOf(chunks)) {
    number++;
    if (text.trim() === '') continue;
    const value = parseJson(text.trim());
    const line = TraceLine.safeParse(withoutNulls(value));
    if (line.success) yield line.data;
    else warn(`${label}:${number}: skipped: ${value === undefined ? 'not JSON' : problemsOf(line.error).join('; ')}`);
  }
}

export function readTrace(file: string, warn: (message: string) => void): AsyncIterable<TraceLine> {
  return parseTrace(file, createReadStream(file, 'utf8'), warn);
}
