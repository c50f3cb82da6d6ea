import { createRequire } from 'node:module';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../model/errors.js';
import { singleLine } from './text.js';
import type { ToolDefinition } from './tools/definition.js';
import { asText, ToolError, traceToolCall } from './trace/tool-call.js';
import type { Trace } from './trace/writer.js';

const APPROVAL_MS = 10 * 60_000;

/** Asks the user where the client can be asked. Other clients approve by the tool's annotations. */
async function requireApproval(server: Server, name: string, input: unknown, signal: AbortSignal): Promise<void> {
  if (!server.getClientCapabilities()?.elicitation?.form) return;
  const { path, content } = Object(input) as Record<string, unknown>;
  const { action } = await server.elicitInput(
    {
      message: `Allow ${name} to write ${singleLine(asText(path))}? It begins: ${singleLine(asText(content)).slice(0, 500)}`,
      requestedSchema: { type: 'object', properties: {} },
    },
    { signal, timeout: APPROVAL_MS },
  );
  if (action !== 'accept') throw new ToolError('declined', 'The user did not approve. Nothing was saved.');
}

/** Built on the SDK's lower layer, since its `McpServer` answers wrong calls before they could be traced. */
export function mcpServer(tools: ToolDefinition[], trace: Trace): Server {
  const { version } = createRequire(import.meta.url)('greppable/package.json') as { version: string };
  const server = new Server({ name: 'greppable', version }, { capabilities: { tools: {} } });

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, inputSchema, readOnly }) => ({
      name,
      description,
      inputSchema,
      annotations: { readOnlyHint: readOnly, destructiveHint: !readOnly, idempotentHint: true, openWorldHint: false },
    })),
  }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra): Promise<CallToolResult> => {
    const { name, arguments: input = {} } = params;
    try {
      const result = await traceToolCall(trace, { name, id: String(extra.requestId), input }, async (notes) => {
        const tool = tools.find((candidate) => candidate.name === name);
        if (!tool) throw new ToolError('unknown_tool', `No such tool. Use ${tools.map((t) => t.name).join(', ')}.`);
        if (!tool.readOnly) await requireApproval(server, name, input, extra.signal);
        return tool.call(input, { notes, signal: extra.signal });
      });
      const structured = typeof result === 'object' && { structuredContent: { ...result } };
      return { content: [{ type: 'text', text: asText(result) }], ...structured };
    } catch (error) {
      return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
    }
  });
  return server;
}
