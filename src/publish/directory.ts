import { randomBytes } from 'node:crypto';
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { diskStamp } from '../model/digest.js';
import { codeOf, GreppableError, messageOf } from '../model/errors.js';
import { writeNewFolder } from './draft-folder.js';
import type { Target, Write } from './target.js';

const UNFINISHED = /^\.greppable-[0-9a-f]+\.tmp$/;

const REMEDIES: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space',
  EDQUOT: 'The disk quota is used up. Free some space',
  EROFS: 'The file system is read-only. Make it writable, or choose another --out',
  EACCES: 'Permission is denied. Let this user write there, or choose another --out',
  EPERM: 'Permission is denied. Let this user write there, or choose another --out',
};

/** For each folder that has been looked at, whether it is one. */
type Folders = Map<string, boolean>;

const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
const stampOf = (stats: Stats | undefined): string | null => (stats ? diskStamp(stats) : null);

function inspect(location: string): Stats | undefined {
  try {
    return lstatSync(location, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR' || codeOf(error) === 'ELOOP') return undefined;
    throw error;
  }
}

/** A tree on disk. It never follows a link, so none planted in the tree can lead it outside. */
export class DirectoryTarget implements Target {
  private readonly temporaryName = `.greppable-${randomBytes(6).toString('hex')}.tmp`;

  constructor(readonly label: string) {}

  private locate(path: string): string {
    return path === '' ? this.label : `${this.label}/${path}`;
  }

  private temporaryIn(folder: string): string {
    return `${this.locate(folder)}/${this.temporaryName}`;
  }

  async stamps(paths: readonly string[]): Promise<(string | null)[]> {
    return paths.map((path) => this.explained(path, () => stampOf(inspect(this.locate(path)))));
  }

  async read(path: string): Promise<Uint8Array | null> {
    return this.explained(path, () => {
      const plain = this.isFolder(folderOf(path)) && inspect(this.locate(path))?.isFile();
      return plain ? readFileSync(this.locate(path)) : null;
    });
  }

  async write(files: readonly Write[]): Promise<(string | null)[]> {
    const written = new Set<Write>();
    const folders: Folders = new Map();
    for (const [folder, inside] of this.byMissingFolder(files, folders)) {
      const below = inside.map(({ path, content }) => ({ path: path.slice(folder.length + 1), content }));
      const draft = this.temporaryIn(folderOf(folder));
      if (!this.explained(folder, () => writeNewFolder(this.locate(folder), draft, below))) continue;
      for (const file of inside) written.add(file);
    }
    return files.map((file) =>
      this.explained(file.path, () =>
        written.has(file) ? stampOf(inspect(this.locate(file.path))) : this.writeOne(file, folders),
      ),
    );
  }

  /** The files that lie below a folder that does not exist, by the highest such folder. */
  private byMissingFolder(files: readonly Write[], known: Folders): Map<string, Write[]> {
    const missing = new Map<string, Write[]>();
    for (const file of files) {
      const { path } = file;
      this.explained(path, () => {
        this.makeFolder('', known);
        for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
          const folder = path.slice(0, end);
          if (!known.has(folder) && !missing.has(folder)) {
            const present = inspect(this.locate(folder));
            if (present) known.set(folder, present.isDirectory());
            else missing.set(folder, []);
          }
          missing.get(folder)?.push(file);
          if (!known.get(folder)) return;
        }
      });
    }
    return missing;
  }

  private writeOne({ path, content, replaces }: Write, folders: Folders): string | null {
    const folder = folderOf(path);
    if (!this.makeFolder(folder, folders)) return null;
    const location = this.locate(path);
    const isBlocked = (): boolean => {
      const present = inspect(location);
      return present !== undefined && (present.isDirectory() || stampOf(present) !== replaces);
    };

    const temporary = this.temporaryIn(folder);
    try {
      writeFileSync(temporary, content, { flag: 'wx' });
      // Only now, so that a worker that stalls after looking has a temporary file, whose removal fences it.
      if (isBlocked()) {
        rmSync(temporary);
        return null;
      }
      renameSync(temporary, location);
    } catch (error) {
      if (inspect(temporary)) rmSync(temporary);
      throw error;
    }
    return stampOf(inspect(location));
  }

  /** False when a file or link is in the way. */
  private makeFolder(folder: string, known: Folders): boolean {
    let usable = known.get(folder);
    if (usable !== undefined) return usable;
    const location = this.locate(folder);
    if (folder === '') {
      mkdirSync(location, { recursive: true });
      usable = true;
    } else if (this.makeFolder(folderOf(folder), known)) {
      const present = inspect(location);
      if (!present) mkdirSync(location, { recursive: true });
      usable = !present || present.isDirectory();
    }
    known.set(folder, usable ?? false);
    return usable ?? false;
  }

  private isFolder(folder: string): boolean {
    return folder === '' || (this.isFolder(folderOf(folder)) && inspect(this.locate(folder))?.isDirectory() === true);
  }

  async remove(paths: readonly string[]): Promise<void> {
    for (const path of paths) {
      this.explained(path, () => {
        const location = this.locate(path);
        if (this.isFolder(folderOf(path)) && inspect(location)?.isDirectory() === false) rmSync(location);
      });
    }
    for (const folder of new Set(paths.map(folderOf))) this.removeIfEmpty(folder);
  }

  private removeIfEmpty(start: string): void {
    for (let folder = start; folder !== ''; folder = folderOf(folder)) {
      if (!this.isFolder(folder)) continue;
      try {
        rmdirSync(this.locate(folder));
      } catch {
        return; // It holds something, or is a mount point.
      }
    }
  }

  async list(folder: string): Promise<string[]> {
    const below = (parent: string): string[] =>
      readdirSync(this.locate(parent), { withFileTypes: true }).flatMap((entry) => {
        const path = parent === '' ? entry.name : `${parent}/${entry.name}`;
        return entry.isDirectory() ? below(path) : entry.isFile() ? [path] : [];
      });
    return this.explained(folder, () => (this.isFolder(folder) && inspect(this.label) ? below(folder).sort() : []));
  }

  async discardUnfinished(paths: readonly string[]): Promise<void> {
    if (!inspect(this.label)) return;
    const folders = new Set(paths.map(folderOf));
    // The draft of a new folder lies further up. A set also visits what is added to it.
    for (const folder of folders) folders.add(folderOf(folder));
    for (const folder of folders) {
      this.explained(folder, () => {
        const names = this.isFolder(folder) ? readdirSync(this.locate(folder)) : [];
        for (const name of names)
          if (UNFINISHED.test(name)) rmSync(`${this.locate(folder)}/${name}`, { recursive: true });
        this.removeIfEmpty(folder);
      });
    }
  }

  private explained<T>(path: string, action: () => T): T {
    try {
      return action();
    } catch (error) {
      const remedy = REMEDIES[codeOf(error) ?? ''] ?? `${messageOf(error)}. Mend that`;
      throw new GreppableError(
        `Cannot update ${this.locate(path)}. ${remedy}; then sync again, which goes on where this run stopped.`,
        { cause: error },
      );
    }
  }
}
