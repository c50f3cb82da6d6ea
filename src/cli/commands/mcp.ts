import type { Command } from 'commander';
import { type AgentFlags, NO_TRACES, TRACES, toolboxOptions, traceFor, withScopeOptions } from '../agent-options.js';
import { addCommand, configFor, TREE } from '../options.js';

export function register(program: Command): void {
  withScopeOptions(addCommand(program, 'mcp', "serve the tree's tools to an MCP client, over stdio").option(...TREE))
    .option('--allow-save', 'add save_analysis, which writes below analysis/ folders')
    .option(...TRACES)
    .option(...NO_TRACES)
    .action(async (flags: AgentFlags & { allowSave?: boolean }) => {
      const [config, { openToolbox }, { mcpServer }, { StdioServerTransport }] = await Promise.all([
        configFor(flags),
        import('../../agent/tools/toolbox.js'),
        import('../../agent/mcp.js'),
        import('@modelcontextprotocol/sdk/server/stdio.js'),
      ]);
      const { tools } = openToolbox({ ...toolboxOptions(config, flags), allowSave: flags.allowSave });
      await mcpServer(tools, await traceFor(config, flags)).connect(new StdioServerTransport());
    });
}
