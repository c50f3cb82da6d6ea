import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { UsageError } from '../../model/errors.js';
import { compareText } from '../../model/order.js';
import { parseJson, problemsOf } from '../validation.js';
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

/** A line that is no trace line, such as the last one of a killed run, is passed over with a warning. */
export async function* readTrace(file: string, warn: (message: string) => void): AsyncIterable<TraceLine> {
  let number = 0;
  for await (const text of createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (text.trim() === '') continue;
    const value = parseJson(text.trim());
    const line = TraceLine.safeParse(value);
    if (line.success) yield line.data;
    else warn(`${file}:${number}: skipped: ${value === undefined ? 'not JSON' : problemsOf(line.error).join('; ')}`);
  }
}
