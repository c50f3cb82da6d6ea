import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf } from '../model/errors.js';
import type { Write } from './target.js';

const NAME_TAKEN: ReadonlySet<string | undefined> = new Set(['EEXIST', 'EISDIR', 'ENOTDIR']);

/** False when an earlier file or folder has the name, perhaps in another letter case. */
function created(create: () => void): boolean {
  try {
    create();
    return true;
  } catch (error) {
    if (NAME_TAKEN.has(codeOf(error))) return false;
    throw error;
  }
}

function fill(draft: string, folder: string, files: readonly Write[]): Write[] {
  const made = new Set<string>();
  return files.filter(({ path, content }) => {
    const below = path.slice(folder.length);
    // Level by level, so that a draft that was removed to fence a stalled worker is not made again.
    for (let end = below.indexOf('/', 1); end >= 0; end = below.indexOf('/', end + 1)) {
      const subfolder = draft + below.slice(0, end);
      if (!made.has(subfolder)) created(() => mkdirSync(subfolder));
      made.add(subfolder);
    }
    return created(() => writeFileSync(draft + below, content, { flag: 'wx' }));
  });
}

/**
 * Builds a folder of the tree that does not exist yet at `draft`, and renames it once instead of each file in it. Gives
 * the files that were written, or nothing if another writer has made the folder meanwhile.
 */
export function writeNewFolder(
  tree: string,
  folder: string,
  draft: string,
  files: readonly Write[],
): Write[] | undefined {
  const location = `${tree}/${folder}`;
  mkdirSync(draft);
  try {
    const written = fill(draft, folder, files);
    renameSync(draft, location);
    return written;
  } catch (error) {
    // A draft that is gone was removed to fence this writer, which must not go on.
    const isOvertaken = existsSync(draft) && existsSync(location);
    rmSync(draft, { recursive: true, force: true });
    if (!isOvertaken) throw error;
    return undefined;
  }
}
