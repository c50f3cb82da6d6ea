import type { IFileSystem } from 'just-bash';
import { GreppableError, UsageError } from '../model/errors.js';
import { guideTo } from './guide.js';
import { openScope, type ScopeOptions } from './scope.js';
import { type CommandResult, MOUNT_POINT, Shell } from './shell.js';
import { TreeFs } from './tree-fs.js';

/** bash-tool cuts a command's output at this length, but not a file that its `readFile` tool reads. */
const READ_CHARACTERS = 30_000;

export interface MountOptions extends ScopeOptions {
  /** For one command. Default 20. */
  timeoutSeconds?: number;
}

/** A read-only shell on a tree. Its three methods make it a `sandbox` for bash-tool. */
export interface Mount {
  /** Where commands start and the tree appears: bash-tool's `destination`. */
  readonly cwd: string;
  /** What a model should know about the mounted files: bash-tool's `extraInstructions`. */
  readonly instructions: string;
  /** The mounted files alone, rooted at `/`, for a just-bash `MountableFs` of your own. */
  readonly fs: IFileSystem;
  executeCommand(command: string): Promise<CommandResult>;
  /** The start of a file, with a note when there is more. */
  readFile(path: string): Promise<string>;
  /** Writes to memory, and only outside the tree. */
  writeFiles(files: { path: string; content: string | Uint8Array }[]): Promise<void>;
}

/** Mounts a tree, some of its folders or one customer. Files are read on demand, so later syncs show. */
export function mountTree(options: MountOptions): Mount {
  const { timeoutSeconds } = options;
  if (timeoutSeconds !== undefined && !(timeoutSeconds > 0 && timeoutSeconds <= 86_400)) {
    throw new UsageError('"timeoutSeconds" must be above 0 and at most 86400.');
  }
  const scope = openScope(options);
  const shell = new Shell(scope, timeoutSeconds);
  return {
    cwd: MOUNT_POINT,
    instructions: guideTo(scope()),
    fs: new TreeFs(scope),
    executeCommand: (command) => shell.run(command),

    async readFile(path) {
      const fs = shell.fileSystem();
      const text = await fs.readFile(fs.resolvePath(MOUNT_POINT, path));
      if (text.length <= READ_CHARACTERS) return text;
      const rest = text.length - READ_CHARACTERS;
      return `${text.slice(0, READ_CHARACTERS)}\n[${rest} more characters. Read them with grep or sed -n.]`;
    },

    async writeFiles(files) {
      const fs = shell.fileSystem();
      for (const { path, content } of files) {
        const target = fs.resolvePath(MOUNT_POINT, path);
        if (`${target}/`.startsWith(`${MOUNT_POINT}/`)) {
          throw new GreppableError(`Cannot write ${path}: ${MOUNT_POINT} is read-only; /tmp takes scratch files.`);
        }
        await fs.writeFile(target, content);
      }
    },
  };
}
