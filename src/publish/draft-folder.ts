import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import type { Write } from './target.js';

/**
 * Builds a folder that does not exist yet under the name `draft`, and renames it once instead of each file in it. Gives
 * false, with nothing left behind, if that fails for any reason, such as another writer having made the folder meanwhile.
 */
export function writeNewFolder(location: string, draft: string, files: readonly Omit<Write, 'replaces'>[]): boolean {
  const made = new Set<string>();
  try {
    mkdirSync(draft);
    for (const { path, content } of files) {
      // Level by level, so that a draft that was removed to fence a stalled worker is not made again.
      for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
        const folder = path.slice(0, end);
        if (!made.has(folder)) mkdirSync(`${draft}/${folder}`);
        made.add(folder);
      }
      writeFileSync(`${draft}/${path}`, content, { flag: 'wx' });
    }
    renameSync(draft, location);
    return true;
  } catch {
    rmSync(draft, { recursive: true, force: true });
    return false;
  }
}
