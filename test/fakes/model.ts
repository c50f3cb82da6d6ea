import { FakeServer, type Reply } from './server.js';

/** The body of a chat completions request. */
export interface ChatRequest {
  model: string;
  messages: { role: string; content: string | null }[];
  tools?: { function: { name: string; description: string; parameters: unknown } }[];
  max_tokens?: number;
}

export interface Turn {
  text?: string;
  /** Arguments that are a string are sent as they are, so they can be broken JSON. */
  calls?: { name: string; arguments: unknown }[];
  /** Default: a quarter of the bytes each way. `null` reports none. */
  usage?: { input: number; output: number } | null;
}

type Scripted = Turn | ((request: ChatRequest) => Turn);

export const callTool = (name: string, input: unknown): Turn => ({ calls: [{ name, arguments: input }] });
export const submit = (answer: unknown): Turn => callTool('submit_answer', answer);

/** What the model was last told: a tool's result, or a user's message. */
export const lastMessage = (request: ChatRequest) => request.messages.at(-1)?.content;

/** An OpenAI-compatible endpoint that plays a script, one turn for each request. */
export class FakeModel {
  readonly requests: ChatRequest[] = [];
  /** Plays when the script has run out. Without it, a further request is refused. */
  otherwise: Scripted | undefined;
  readonly server = new FakeServer(({ path, body }) =>
    path === '/v1/chat/completions' ? this.#reply(body) : { status: 404, body: { error: { message: 'Not found' } } },
  );
  #turns: Scripted[] = [];

  /** The config's `model`. */
  get config() {
    return { name: 'scripted', baseUrl: `${this.server.url}/v1` };
  }

  async start() {
    await this.server.start();
    return this;
  }

  stop() {
    return this.server.stop();
  }

  /** Replaces the script, and forgets earlier requests and faults. */
  script(...turns: Scripted[]) {
    this.#turns = turns;
    this.otherwise = undefined;
    this.requests.length = 0;
    this.server.heal();
  }

  #reply(body: string): Reply {
    const request = JSON.parse(body);
    const number = this.requests.push(request);
    const next = this.#turns.shift() ?? this.otherwise;
    if (!next) return { status: 400, body: { error: { message: 'The script has no more turns' } } };

    const turn = typeof next === 'function' ? next(request) : next;
    const calls = turn.calls?.map(({ name, arguments: input }, at) => ({
      id: `call_${number}_${at}`,
      type: 'function',
      function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
    }));
    const message = { role: 'assistant', content: turn.text ?? null, tool_calls: calls };
    const { usage = { input: Math.ceil(body.length / 4), output: Math.ceil(JSON.stringify(message).length / 4) } } =
      turn;
    return {
      body: {
        id: `chatcmpl-${number}`,
        object: 'chat.completion',
        created: 0,
        model: request.model,
        choices: [{ index: 0, message, finish_reason: calls ? 'tool_calls' : 'stop' }],
        ...(usage && { usage: { prompt_tokens: usage.input, completion_tokens: usage.output } }),
      },
    };
  }
}
