import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Config, isUrl } from '../../config/load.js';
import { GreppableError, messageOf } from '../../model/errors.js';

const NAME = 'greppable.forgotten';
const HEADER = '# Hashes of those whom "greppable forget" erased. Keep this file with the config: it keeps them out.';
const MARK = /^[cp][0-9a-f]{32}$/;

const besideTree = ({ output, folder }: Config): string => join(isUrl(output) ? folder : dirname(output), NAME);

/** Outside the state, so that it outlives it. */
export const forgottenFile = (config: Config): string => (config.file ? join(config.folder, NAME) : besideTree(config));

function marksIn(path: string): string[] {
  if (!existsSync(path)) return [];
  const lines = readFileSync(path, 'utf8').split('\n');
  return lines.flatMap((text, index) => {
    const line = text.trim();
    if (line === '' || line.startsWith('#')) return [];
    if (MARK.test(line)) return [line];
    throw new GreppableError(
      `Line ${index + 1} of ${path} is damaged, so a sync could bring back what was forgotten. Restore the file.`,
    );
  });
}

/** A tree may have been given its config after someone was forgotten, so both places count. */
export function readForgotten(config: Config): string[] {
  return [...new Set([...marksIn(forgottenFile(config)), ...marksIn(besideTree(config))])].sort();
}

export function addForgotten(config: Config, marks: readonly string[]): void {
  const path = forgottenFile(config);
  const lines = [HEADER, ...[...new Set([...marksIn(path), ...marks])].sort()];
  try {
    writeFileSync(`${path}.new`, `${lines.join('\n')}\n`, { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
  } catch (error) {
    throw new GreppableError(`Cannot write ${path} (${messageOf(error)}). Make its folder writable, and run again.`);
  }
}
