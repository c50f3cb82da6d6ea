import type { Target, Write } from './target.js';

/** A tree held in a map. */
export class MemoryTarget implements Target {
  readonly label = 'memory';
  readonly files = new Map<string, string | Uint8Array>();

  async stamps(paths: readonly string[]): Promise<(string | null)[]> {
    return paths.map((path) => (this.files.has(path) ? 'present' : null));
  }

  async read(path: string): Promise<Uint8Array | null> {
    const content = this.files.get(path) ?? null;
    return typeof content === 'string' ? Buffer.from(content) : content;
  }

  async write(files: readonly Write[]): Promise<(string | null)[]> {
    for (const { path, content } of files) this.files.set(path, content);
    return files.map(() => 'present');
  }

  async remove(paths: readonly string[]): Promise<void> {
    for (const path of paths) this.files.delete(path);
  }

  async list(folder: string): Promise<string[]> {
    return [...this.files.keys()].filter((path) => folder === '' || path.startsWith(`${folder}/`)).sort();
  }

  async discardUnfinished(): Promise<void> {}
}
