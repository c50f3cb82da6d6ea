import type { Command } from 'commander';
import { addCommand, type CommonFlags, configFor, JSON_OUTPUT, SOURCE, TREE } from '../options.js';
import { print, printJson } from '../output.js';

export function register(program: Command): void {
  addCommand(program, 'check', "try each source's credentials and permissions, and say what to fix")
    .option(...SOURCE)
    .option(...TREE)
    .option(...JSON_OUTPUT)
    .action(async (flags: CommonFlags & { source?: string[] }) => {
      const { checkSources } = await import('../../inspect/check.js');
      const sources = await checkSources(await configFor(flags), flags.source);
      const ok = sources.every((source) => source.ok);
      if (!ok) process.exitCode = 1;
      if (flags.json) return printJson({ ok, sources });
      for (const { name, findings } of sources) {
        print(name);
        for (const { ok, subject, detail } of findings) print(`  ${ok ? 'ok ' : 'FIX'}  ${subject}: ${detail}`);
      }
    });
}
