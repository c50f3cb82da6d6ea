import { GreppableError, messageOf } from '../../model/errors.js';
import type { ErrorType } from './line.js';
import type { Trace } from './writer.js';

const LISTED_FILES = 50;

/** A tool's refusal. The model reads its message, so it says what to do instead. */
export class ToolError extends GreppableError {
  constructor(
    readonly type: ErrorType,
    message: string,
  ) {
    super(message);
  }
}

/** What a tool tells the trace about one call. */
export class CallNotes {
  readonly filesRead = new Set<string>();
  /** Set by a tool that returns its failure as an ordinary result, as a shell does. */
  failure: { type: ErrorType; message: string } | undefined;
}

export const asText = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

export const estimateTokens = (value: unknown): number => Math.ceil(Buffer.byteLength(asText(value)) / 4);

/** Runs one tool call and records it, however it ends. The result itself is never recorded. */
export async function traceToolCall<T>(
  trace: Trace,
  call: { name: string; id: string; input: unknown },
  run: (notes: CallNotes) => T | Promise<T>,
): Promise<T> {
  const started = Date.now();
  const notes = new CallNotes();
  let shown: unknown;
  try {
    const result = await run(notes);
    shown = result;
    return result;
  } catch (error) {
    shown = messageOf(error);
    notes.failure = { type: error instanceof ToolError ? error.type : 'tool_error', message: messageOf(error) };
    throw error;
  } finally {
    trace.record('execute_tool', started, {
      'gen_ai.tool.name': call.name,
      'gen_ai.tool.call.id': call.id,
      'gen_ai.tool.call.arguments': call.input,
      'greppable.files_read': [...notes.filesRead].slice(0, LISTED_FILES),
      'greppable.files_read_count': notes.filesRead.size,
      'greppable.result.estimated_tokens': estimateTokens(shown),
      'error.type': notes.failure?.type,
      'error.message': notes.failure?.message.slice(0, 500),
    });
  }
}
