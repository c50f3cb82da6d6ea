import { existsSync, realpathSync } from 'node:fs';
import type { SourceSettings } from '../config/load.js';
import { type OpenInput, openInput } from '../input/open.js';
import type { Run } from './run.js';

export async function openSourceInput(
  run: Run,
  source: SourceSettings,
  path: string,
  encoding: string | undefined,
): Promise<OpenInput> {
  const { limits, output } = run.config;
  const tree = existsSync(output) ? realpathSync(output) : output;
  return openInput(path, {
    encoding,
    limits,
    isOutput: (location) => location === tree,
    onLink: (location) =>
      run.warn(`${source.name}: ${location} is a link to a folder, or out of the input, and is not followed.`),
  });
}
