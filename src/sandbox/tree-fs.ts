import { posix } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { BufferEncoding, ByteString, FsStat, IFileSystem } from 'just-bash';
import { codeOf } from '../model/errors.js';
import type { Scope } from './scope.js';
import type { TreeView } from './view.js';

const TURN_MS = 10;
/** Taken now, because just-bash blocks `performance` while a script runs. */
const now = performance.now.bind(performance);

export interface Watch {
  onRead?(path: string): void;
  /** A read that failed for another reason than absence, which just-bash's commands would report as absence. */
  onFault?(path: string, code: string): void;
}

/** Worded as just-bash's own, and without a path of the host. */
function fault(code: string, meaning: string, path: string): Error {
  return Object.assign(new Error(`${code}: ${meaning}, '${path}'`), { code });
}

const inTree = (path: string): string => posix.resolve('/', path).slice(1);

/** A view as a just-bash file system: lazy, read-only, with no limit on a file's size. */
export class TreeFs implements IFileSystem {
  #turnStarted = now();

  constructor(
    private readonly scope: Scope,
    private readonly watch: Watch = {},
  ) {}

  async readFileBuffer(path: string): Promise<Buffer> {
    const bytes = await this.#look(path, (view, file) => view.bytes(file));
    if (!bytes) {
      await this.stat(path);
      throw fault('EISDIR', 'illegal operation on a directory', path);
    }
    this.watch.onRead?.(inTree(path));
    return bytes;
  }

  async readFile(path: string, options?: { encoding?: BufferEncoding | null } | BufferEncoding): Promise<string> {
    const encoding = typeof options === 'string' ? options : options?.encoding;
    return (await this.readFileBuffer(path)).toString(encoding ?? 'utf8');
  }

  /** Optional, but without it just-bash converts a file byte by byte. */
  async readFileBytes(path: string): Promise<ByteString> {
    return (await this.readFile(path, 'latin1')) as unknown as ByteString;
  }

  async exists(path: string): Promise<boolean> {
    return (await this.#look(path, (view, file) => view.stat(file))) !== undefined;
  }

  async stat(path: string): Promise<FsStat> {
    const stats = await this.#look(path, (view, file) => view.stat(file));
    if (!stats) throw fault('ENOENT', 'no such file or directory', path);
    const isFile = stats.isFile();
    return {
      isFile,
      isDirectory: !isFile,
      isSymbolicLink: false,
      mode: isFile ? 0o444 : 0o555,
      // A folder's size would tell how many neighbours a customer has.
      size: isFile ? stats.size : 0,
      mtime: stats.mtime,
      identity: `tree:${inTree(path)}`,
    };
  }

  lstat(path: string): Promise<FsStat> {
    return this.stat(path);
  }

  async readdir(path: string): Promise<string[]> {
    if ((await this.stat(path)).isFile) throw fault('ENOTDIR', 'not a directory', path);
    return this.#look(path, (view, folder) => view.list(folder));
  }

  async realpath(path: string): Promise<string> {
    await this.stat(path);
    return `/${inTree(path)}`;
  }

  async readlink(path: string): Promise<string> {
    await this.stat(path);
    throw fault('EINVAL', 'invalid argument', path);
  }

  resolvePath(base: string, path: string): string {
    return posix.resolve('/', base, path);
  }

  /** Optional, and globs do not need it; answering would walk the whole tree. */
  getAllPaths(): string[] {
    return [];
  }

  writeFile = refuseWrite;
  appendFile = refuseWrite;
  mkdir = refuseWrite;
  rm = refuseWrite;
  cp = refuseWrite;
  mv = refuseWrite;
  chmod = refuseWrite;
  symlink = refuseWrite;
  link = refuseWrite;
  utimes = refuseWrite;

  /** Blocking calls are several times faster on small files, so the event loop is given its turns by hand. */
  async #look<T>(path: string, read: (view: TreeView, path: string) => T): Promise<T> {
    if (now() - this.#turnStarted > TURN_MS) {
      await nextTurn();
      this.#turnStarted = now();
    }
    try {
      return read(this.scope(), inTree(path));
    } catch (error) {
      const code = codeOf(error) ?? 'EIO';
      this.watch.onFault?.(inTree(path), code);
      throw fault(code, 'cannot be read', path);
    }
  }
}

async function refuseWrite(path: string): Promise<never> {
  throw fault('EROFS', 'read-only file system', path);
}
