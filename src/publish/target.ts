export interface Write {
  path: string;
  content: string | Uint8Array;
  /** The stamp of the file that it may replace, or `null` if nothing may be there. */
  replaces: string | null;
}

/** Where a tree lives. A stamp is a cheap mark that changes whenever the file at a path does. */
export interface Target {
  readonly label: string;
  /** `null` where there is nothing. */
  stamps(paths: readonly string[]): Promise<(string | null)[]>;
  /** `null` unless it is a plain file inside the tree. */
  read(path: string): Promise<Uint8Array | null>;
  /** Each file appears whole or not at all. Gives its new stamp, or `null` when something else is in its place. */
  write(files: readonly Write[]): Promise<(string | null)[]>;
  /** Also removes the folders that this leaves empty. */
  remove(paths: readonly string[]): Promise<void>;
  /** The paths of the files below a folder. */
  list(folder: string): Promise<string[]>;
  /** Clears away what a killed `write` of these paths left beside them. */
  discardUnfinished(paths: readonly string[]): Promise<void>;
}
