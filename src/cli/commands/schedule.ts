import type { Command } from 'commander';
import { addCommand, type CommonFlags, OUT, stopSignal } from '../options.js';

export function register(program: Command): void {
  addCommand(program, 'schedule', "keep syncing on the config's schedule, until stopped")
    .option(...OUT)
    .option('--listen <host:port>', 'serve /healthz and /metrics there, such as 127.0.0.1:9464')
    .action(async ({ config, out, listen }: CommonFlags & { listen?: string }) => {
      const signal = stopSignal();
      const { serve } = await import('../../schedule/serve.js');
      await serve({ config, out }, listen, signal);
    });
}
