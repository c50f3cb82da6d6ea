import type { Config } from '../config/load.js';
import { GreppableError, UsageError } from '../model/errors.js';
import { isStateLost } from '../sync/lost-state.js';
import { findInputFolders, missedConfig } from '../sync/prepare.js';
import { createRun, type Run, type RunOptions } from '../sync/run.js';
import { hasState, openTarget, type StateOptions, withState } from '../sync/state.js';

/** For commands that look at what earlier syncs stored. */
export async function withStoredRun<T>(
  config: Config,
  options: StateOptions & RunOptions,
  work: (run: Run) => Promise<T>,
): Promise<T> {
  if (!hasState(config)) {
    throw new GreppableError(
      `Nothing has been synced into ${config.output} yet. Run "greppable sync", or name the tree with --tree.`,
    );
  }
  const target = await openTarget(config);
  return withState(config, options, async ({ store }) => {
    const run = createRun(config, store, target, options);
    if (await isStateLost(run)) {
      throw new GreppableError(
        `The state of ${config.output} is missing. Restore it from a backup, or run "greppable sync --adopt" first.`,
      );
    }
    // A command that locks the state may write the tree, and would do so by the wrong settings.
    const missed = options.lockAs && (await missedConfig(run));
    if (missed) throw new UsageError(`${config.output} was synced with a config. Add --config ${missed}`);
    await findInputFolders(run);
    return work(run);
  });
}
