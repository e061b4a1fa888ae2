import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { LoopbackServer, type Received, sendJson } from '../loopback.server.js';
import { chatWire } from './chat.wire.js';
import { Embedder } from './embedder.js';
import { httpError, type Reply, say, USAGE } from './replies.js';
import { ModelRequest } from './request.js';
import { responsesWire } from './responses.wire.js';
import { objectionsTo } from './strictness.js';
import type { FullReply, Wire } from './wire.js';

export const UTILITY_MODEL = 'scripted-utility';

const WIRES: Record<string, Wire> = { '/v1/chat/completions': chatWire, '/v1/responses': responsesWire };

export type Responder = (request: ModelRequest) => Reply | Promise<Reply>;

/** The replies to one user message, one for each request. A function in last place answers all the rest. */
export class Script {
  readonly requests: ModelRequest[] = [];

  constructor(
    readonly message: string,
    private readonly replies: (Reply | Responder)[],
  ) {}

  next(request: ModelRequest): Reply | Promise<Reply> | undefined {
    const last = this.replies.at(-1);
    const reply = this.replies[this.requests.length] ?? (typeof last === 'function' ? last : undefined);
    this.requests.push(request);
    return typeof reply === 'function' ? reply(request) : reply;
  }
}

/** An OpenAI-compatible provider that says what it is told to, and refuses what a real one would. */
export class ModelServer extends LoopbackServer {
  readonly embedder = new Embedder();
  readonly utilityRequests: ModelRequest[] = [];
  /** Answers `UTILITY_MODEL`, so that titles and summaries use up no script. */
  utility?: Responder;
  /** Answers messages that have no script. Without it they are problems. */
  otherwise?: Responder;
  private readonly scripts = new Map<string, Script>();

  get baseUrl(): string {
    return `${this.url}/v1`;
  }

  /** Scripts the replies to `message`, in place of any earlier script for it. */
  on(message: string, ...replies: (Reply | Responder)[]): Script {
    const script = new Script(message, replies);
    this.scripts.set(message, script);
    return script;
  }

  reset(): void {
    this.scripts.clear();
    this.utilityRequests.length = 0;
    this.utility = this.otherwise = undefined;
    this.embedder.isDown = false;
  }

  protected async handle(http: Received, response: ServerResponse): Promise<void> {
    if (http.path === '/v1/embeddings') return this.embedder.answer(http.body, response);
    const wire = WIRES[http.path];
    if (!wire) throw new Error(`The model has no route ${http.path}.`);
    const reply = await this.replyTo(new ModelRequest(http, wire));
    if (http.body.stream && !reply.failure) return stream(reply, wire, http, response);

    await reply.pause?.gate.pass();
    if (reply.failure) sendJson(response, reply.failure.status, reply.failure.body, reply.failure.headers);
    else if (reply.cutAfter !== undefined) response.destroy();
    else sendJson(response, 200, wire.whole(withDefaults(reply, http)));
  }

  private async replyTo(request: ModelRequest): Promise<Reply> {
    const objections = [...objectionsTo(request)];
    if (objections.length) return this.refuse(objections.join(' '));
    if (request.body.model === UTILITY_MODEL) {
      this.utilityRequests.push(request);
      return this.utility?.(request) ?? say('A short title');
    }
    const script = this.scripts.get(request.prompt);
    const reply = await (script ? script.next(request) : this.otherwise?.(request));
    return reply ?? this.refuse(`No reply is scripted for ${JSON.stringify(request.prompt.slice(0, 200))}.`);
  }

  private refuse(message: string): Reply {
    this.problems.push(message);
    return httpError(400, { message });
  }
}

function withDefaults(reply: Reply, { body }: Received): FullReply {
  // By UTF-16 unit, so that a piece can end in half a character.
  const piece = new RegExp(`[^]{1,${reply.pieceLength ?? 6}}`, 'g');
  return {
    model: body.model,
    content: reply.content ?? '',
    calls: (reply.calls ?? []).map((call) => ({ ...call, id: call.id ?? `call_${randomBytes(8).toString('hex')}` })),
    usage: { ...USAGE, ...reply.usage },
    reasoning: reply.reasoning,
    isTruncated: reply.isTruncated,
    split: (text) => text.match(piece) ?? [],
  };
}

async function stream(reply: Reply, wire: Wire, http: Received, response: ServerResponse): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  let { pause } = reply;
  let pieces = 0;
  for (const { name, data, isPiece } of wire.events(withDefaults(reply, http), http.body)) {
    if (pause && pieces === (pause.after ?? 0)) {
      await pause.gate.pass();
      pause = undefined;
    }
    if (http.dropped) return;
    if (pieces === reply.cutAfter) break;
    response.write(
      `${name ? `event: ${name}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`,
    );
    if (isPiece) pieces += 1;
  }
  response.end();
}
