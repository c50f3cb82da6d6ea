import { Bash, type BashOptions, InMemoryFs, MountableFs } from 'just-bash';
import { codeOf, messageOf } from '../model/errors.js';
import { MEGABYTE } from '../model/limits.js';
import type { Scope } from './scope.js';
import { TreeFs, type Watch } from './tree-fs.js';

export const MOUNT_POINT = '/data';
const TIMED_OUT = 124;
const DEFAULT_SECONDS = 20;
const SCRATCH_BYTES = 64 * MEGABYTE;

/** just-bash's defaults count rows and bytes, and would refuse an ordinary `grep` or `awk` over a large index. */
const ROOM_FOR_LARGE_FILES: BashOptions['executionLimits'] = {
  maxStringLength: 256 * MEGABYTE,
  maxLoopIterations: 5_000_000,
  maxAwkIterations: 5_000_000,
  maxSedIterations: 5_000_000,
  maxArrayElements: 5_000_000,
  maxWorkUnits: 100_000_000,
  maxTraversalWork: 10_000_000,
};

export interface CommandResult {
  stdout: string;
  stderr: string;
  exitCode: number;
}

/** Runs commands on a view, with no network. Only `/tmp`, which is in memory, lasts from one to the next. */
export class Shell {
  readonly #scratch = new InMemoryFs(undefined, { maxTotalBytes: SCRATCH_BYTES });

  constructor(
    private readonly scope: Scope,
    private readonly seconds: number = DEFAULT_SECONDS,
  ) {
    this.#scratch.mkdirSync('/tmp');
  }

  fileSystem(watch?: Watch): MountableFs {
    const view = this.scope();
    const tree = new TreeFs(() => view, watch);
    return new MountableFs({ base: this.#scratch, mounts: [{ mountPoint: MOUNT_POINT, filesystem: tree }] });
  }

  async run(command: string, { signal: stop, onRead }: Watch = {}): Promise<CommandResult> {
    const milliseconds = Math.ceil(this.seconds * 1000);
    const deadline = Date.now() + milliseconds;
    const timeout = AbortSignal.timeout(milliseconds);
    const signal = stop ? AbortSignal.any([stop, timeout]) : timeout;
    const unreadable = new Set<string>();
    const bash = new Bash({
      fs: this.fileSystem({ signal, onRead, onFault: (path, code) => unreadable.add(`${path} (${code})`) }),
      cwd: MOUNT_POINT,
      executionLimits: { ...ROOM_FOR_LARGE_FILES, maxExecutionTimeMs: milliseconds },
    });
    const { stdout, stderr, exitCode } = await bash.exec(command, { signal }).catch(asResult);
    stop?.throwIfAborted();

    // What a search had found when it was stopped would pass for all there is.
    if (timeout.aborted || Date.now() >= deadline) {
      const advice = "Search one customer's folder or a file of index/, with grep rather than rg.";
      return { stdout: '', stderr: `bash: stopped after ${this.seconds} s. ${advice}\n`, exitCode: TIMED_OUT };
    }
    if (unreadable.size === 0) return { stdout, stderr, exitCode };
    const names = [...unreadable].slice(0, 5).join(', ');
    return { stdout, stderr: `${stderr}bash: there, but unreadable: ${names}\n`, exitCode: exitCode || 2 };
  }
}

/** just-bash rejects, where a shell would exit with 1, when a redirection cannot be written. */
function asResult(error: unknown): CommandResult {
  const reason = codeOf(error) === 'EROFS' ? `${MOUNT_POINT} is read-only; /tmp takes scratch files` : messageOf(error);
  return { stdout: '', stderr: `bash: ${reason}\n`, exitCode: 1 };
}
