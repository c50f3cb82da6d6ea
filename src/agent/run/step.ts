import {
  APICallError,
  type GenerateTextResult,
  generateText,
  type ModelMessage,
  RetryError,
  type ToolSet,
  wrapLanguageModel,
} from 'ai';
import { messageOf } from '../../model/errors.js';
import { singleLine } from '../text.js';
import { estimateTokens } from '../trace/tool-call.js';
import type { Trace } from '../trace/writer.js';
import type { Budget, Usage } from './budget.js';
import { AgentFailure } from './failure.js';
import type { Model } from './model.js';

/** With more room than this the provider's own cap applies: most refuse one above their model's. */
const LARGEST_SAFE_CAP = 4096;
/** How services refuse a prompt that is too long or is filtered. */
const FAULTS_OF_ONE_REQUEST = new Set([400, 413, 422]);

/** What tasks run with. Several may share one. */
export interface Runner {
  model: Model;
  budget: Budget;
  trace: Trace;
  signal?: AbortSignal;
}

export interface StepRequest {
  system: string;
  messages: ModelMessage[];
  tools: ToolSet;
  /** The least that the input will cost, known from the step before. */
  knownTokens: number;
}

export type StepReply = Pick<GenerateTextResult<ToolSet, never>, 'text' | 'toolCalls' | 'response'> & Usage;

function modelFailure(error: unknown, { language, secrets }: Model): AgentFailure {
  const cause = RetryError.isInstance(error) ? error.lastError : error;
  const code = APICallError.isInstance(cause) ? cause.statusCode : undefined;
  const status = code ? `HTTP ${code}: ` : '';
  const said = secrets.reduce((text, secret) => text.replaceAll(secret, '[secret]'), messageOf(cause));
  return new AgentFailure(
    'model_error',
    `The model ${language.modelId} failed (${status}${singleLine(said).slice(0, 300)}). ` +
      'Check the name, address, key and timeoutSeconds under "model" in the config.',
    !FAULTS_OF_ONE_REQUEST.has(code ?? 0),
  );
}

/** Calls the model once and runs the tools that it asks for, unless the budget cannot pay for the input. */
export async function takeStep(request: StepRequest, { model, budget, trace, signal }: Runner): Promise<StepReply> {
  const { system, messages, tools } = request;
  const expected = Math.max(request.knownTokens, estimateTokens([system, messages]));
  const room = budget.tokensLeft - expected;
  if (room <= 0) {
    const message = `The budget of ${budget.limits.maxTokens} tokens cannot pay for another step. Raise model.maxTokens.`;
    throw new AgentFailure('token_budget', message);
  }

  const started = Date.now();
  const who = { 'gen_ai.provider.name': model.language.provider, 'gen_ai.request.model': model.language.modelId };
  const usage: Usage = { inputTokens: 0, outputTokens: 0 };
  try {
    const { text, toolCalls, response } = await generateText({
      model: recording(model, (reply) => {
        // An endpoint that reports no usage must still run out of budget.
        usage.inputTokens = reply.usage.inputTokens.total || expected;
        usage.outputTokens = reply.usage.outputTokens.total || estimateTokens(reply.content);
        budget.spend(usage);
        trace.record('chat', started, {
          ...who,
          'gen_ai.response.finish_reasons': [reply.finishReason.unified],
          'gen_ai.usage.input_tokens': reply.usage.inputTokens.total,
          'gen_ai.usage.output_tokens': reply.usage.outputTokens.total,
        });
      }),
      system,
      messages,
      tools,
      maxOutputTokens: room < LARGEST_SAFE_CAP ? room : undefined,
      abortSignal: signal,
    });
    return { text, toolCalls, response, ...usage };
  } catch (error) {
    signal?.throwIfAborted();
    const failure = modelFailure(error, model);
    trace.record('chat', started, { ...who, 'error.type': failure.type, 'error.message': failure.message });
    throw failure;
  }
}

type Wrapped = ReturnType<typeof wrapLanguageModel>;

/** Times and reports the model's part of a step alone, before any tool has run. */
function recording(model: Model, onReply: (reply: Awaited<ReturnType<Wrapped['doGenerate']>>) => void): Wrapped {
  return wrapLanguageModel({
    model: model.language,
    middleware: {
      specificationVersion: 'v3',
      async wrapGenerate({ model: inner, params }) {
        const timeout = AbortSignal.timeout(Math.ceil(model.timeoutSeconds * 1000));
        const abortSignal = params.abortSignal ? AbortSignal.any([params.abortSignal, timeout]) : timeout;
        const reply = await Promise.resolve(inner.doGenerate({ ...params, abortSignal })).catch((error: unknown) => {
          throw timeout.aborted ? new Error(`no reply in ${model.timeoutSeconds} s`) : error;
        });
        onReply(reply);
        // The SDK would print these on standard output, which belongs to the result.
        return { ...reply, warnings: [] };
      },
    },
  });
}
