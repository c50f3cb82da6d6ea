import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/load.js';
import type { KeyValues } from '../model/connector.js';
import { DirectoryTarget } from '../publish/directory.js';
import type { Target } from '../publish/target.js';
import { lockFolder } from '../store/lock.js';
import { IN_MEMORY, openSqliteStore } from '../store/sqlite.js';
import type { Store } from '../store/store.js';
import { explainStateFault } from './state-faults.js';

export const STATE_FILE = 'state.sqlite';

export interface State {
  store: Store;
  /** Apart from the store, so that a rehearsal or a restored backup cannot bring back a spent token. */
  secrets: KeyValues<string>;
}

export interface StateOptions {
  /** What to tell a second run that finds the state locked. Without it no lock is taken: for reading only. */
  lockAs?: string;
  /** Where there is no state yet, make none and use an empty one. */
  create?: boolean;
}

function secretsFile(folder: string): KeyValues<string> {
  const path = join(folder, 'secrets.json');
  const read = (): Record<string, string> => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {});
  return {
    get: async (key) => read()[key],
    async set(key, value) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const file = openSync(`${path}.new`, 'w', 0o600);
      try {
        writeFileSync(file, JSON.stringify({ ...read(), [key]: value }));
        fsyncSync(file);
      } finally {
        closeSync(file);
      }
      renameSync(`${path}.new`, path);
    },
  };
}

export const hasState = (config: Config): boolean => existsSync(join(config.state, STATE_FILE));

export async function withState<T>(
  config: Config,
  options: StateOptions,
  work: (state: State) => Promise<T>,
): Promise<T> {
  const folder = config.state;
  const file = join(folder, STATE_FILE);
  const onDisk = options.create || hasState(config);
  let release: (() => void) | undefined;
  let store: Store | undefined;
  try {
    if (onDisk) mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (onDisk && options.lockAs) release = lockFolder(folder, options.lockAs);
    store = await openSqliteStore(onDisk ? file : IN_MEMORY);
    return await work({ store, secrets: secretsFile(folder) });
  } catch (error) {
    throw explainStateFault(error, folder);
  } finally {
    await store?.close();
    release?.();
  }
}

export async function openTarget(config: Config): Promise<Target> {
  return new DirectoryTarget(config.output);
}
