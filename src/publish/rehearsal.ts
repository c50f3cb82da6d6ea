import type { Target } from './target.js';

/** Reads a real tree and answers as it would, but changes nothing. */
export function rehearsalOf(target: Target): Target {
  return {
    label: target.label,
    stamps: (paths) => target.stamps(paths),
    read: (path) => target.read(path),
    list: (folder) => target.list(folder),
    async write(files) {
      const present = await target.stamps(files.map((file) => file.path));
      return files.map((file, index) =>
        present[index] === null || present[index] === file.replaces ? 'unwritten' : null,
      );
    },
    async remove() {},
    async discardUnfinished() {},
  };
}
