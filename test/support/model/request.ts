import type { Json } from '../json.js';
import type { Received } from '../loopback.server.js';
import type { OfferedTool, Turn, Wire } from './wire.js';

const CONTEXT_BLOCK = /^<context>[\s\S]*?<\/context>\s*/;

/** A request to the model, read the same way whichever API style carried it. */
export class ModelRequest {
  readonly style: Wire['style'];
  readonly body: Json;
  readonly turns: Turn[];
  readonly tools: OfferedTool[];

  constructor(
    readonly http: Received,
    wire: Wire,
  ) {
    this.style = wire.style;
    this.body = http.body;
    this.turns = wire.turns(http.body);
    this.tools = wire.tools(http.body);
  }

  get system(): string {
    return this.contentsOf('system').join('\n');
  }

  /** The block that precedes the latest user message: recalled memories, and the time if it has moved on. */
  get context(): string {
    return CONTEXT_BLOCK.exec(this.contentsOf('user').at(-1) ?? '')?.[0] ?? '';
  }

  /** The user's messages as they typed them. */
  get userMessages(): string[] {
    return this.contentsOf('user').map(withoutContext);
  }

  get toolResults(): string[] {
    return this.contentsOf('tool');
  }

  /** Every message's text, for asking whether the model saw something at all. */
  get text(): string {
    return this.turns.map(({ content }) => content).join('\n');
  }

  /** What the user said last: a message, or the result of `ask_user`. */
  get prompt(): string {
    const questions = this.turns.flatMap(({ calls }) => calls).filter(({ name }) => name === 'ask_user');
    const turn = this.turns.findLast(
      ({ role, callId }) => role === 'user' || questions.some(({ id }) => id === callId),
    );
    return withoutContext(turn?.content ?? '');
  }

  /** The parameters of an offered tool. */
  schemaOf(name: string): Json {
    return this.tools.find((tool) => tool.name === name)?.parameters;
  }

  private contentsOf(role: Turn['role']): string[] {
    return this.turns.filter((turn) => turn.role === role).map(({ content }) => content);
  }
}

function withoutContext(content: string): string {
  return content.replace(CONTEXT_BLOCK, '');
}
