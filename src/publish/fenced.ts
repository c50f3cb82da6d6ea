import { inParallel } from './in-parallel.js';
import type { Target, Write } from './target.js';

export interface Fence {
  /** Throws once the right to change the tree has passed to someone else. */
  check(): Promise<void>;
  /** An earlier attempt at the same work may have written some of the files already. */
  repeating: boolean;
}

/** A target for one of several writers, any of which may stall and be replaced. Each change asks the fence first. */
export function fenced(target: Target, { check, repeating }: Fence): Target {
  async function writeOne(file: Write): Promise<string | null> {
    await check();
    const [stamp = null] = await target.write([file]);
    if (stamp !== null || !repeating) return stamp;
    const [present = null] = await target.stamps([file.path]);
    const content = await target.read(file.path);
    return content && Buffer.from(file.content).equals(content) ? present : null;
  }

  return {
    label: target.label,
    stamps: (paths) => target.stamps(paths),
    read: (path) => target.read(path),
    list: (folder) => target.list(folder),
    write: (files) => inParallel(files, writeOne),
    async remove(paths) {
      await inParallel(paths, (path) => check().then(() => target.remove([path])));
    },
    discardUnfinished: (paths) => check().then(() => target.discardUnfinished(paths)),
  };
}
