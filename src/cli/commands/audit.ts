import type { Command } from 'commander';
import { addCommand, type CommonFlags, configFor, JSON_OUTPUT } from '../options.js';
import { print, printJson, printWarning } from '../output.js';

export function register(program: Command): void {
  addCommand(program, 'audit <traces>', "find overlapping, misused and unused tools in any agent's traces")
    .requiredOption('--tools <file>', "the agent's MCP tool list, as JSON")
    .option('--encoding <name>', 'the encoding of the files (default: utf-8)')
    .option(...JSON_OUTPUT)
    .action(async (traces: string, flags: CommonFlags & { tools: string; encoding?: string }) => {
      const [{ auditFiles }, { showAudit }, { checkEncoding }, { limits }] = await Promise.all([
        import('../../agent/audit/files.js'),
        import('../audit-report.js'),
        import('../../input/file.js'),
        configFor(flags),
      ]);
      const { tools, encoding } = flags;
      if (encoding !== undefined) checkEncoding(encoding);
      const audit = await auditFiles({ traces, tools }, { limits, encoding }, printWarning);
      return flags.json ? printJson(audit) : print(showAudit(audit));
    });
}
