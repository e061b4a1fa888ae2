import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import * as ai from 'ai';
import type { Client } from './client.js';
import type { Json } from './json.js';
import { until } from './until.js';

interface PageOptions {
  id?: string;
  agent?: string;
  messages?: Json[];
  /** What the page answers to each client tool. */
  tools?: Record<string, unknown>;
}

function plainState(messages: Json[]): Json {
  const state = {
    status: 'ready',
    messages,
    snapshot: (value) => structuredClone(value),
    pushMessage: (message) => (state.messages = [...state.messages, structuredClone(message)]),
    popMessage: () => (state.messages = state.messages.slice(0, -1)),
    replaceMessage: (index, message) => (state.messages = state.messages.with(index, structuredClone(message))),
  };
  return state;
}

/** The AI SDK's own chat, as `useChat` holds it. */
export class ChatPage extends ai.AbstractChat<Json> {
  /** The tools for which `onToolCall` fired. */
  readonly ran: string[];
  readonly path: string;

  constructor(
    private readonly server: { url: string },
    private readonly caller: Client,
    private readonly options: PageOptions = {},
  ) {
    const { id = randomUUID(), agent = 'support', messages = [], tools = {} } = options;
    const ran: string[] = [];
    super({
      id,
      state: plainState(messages),
      transport: new ai.DefaultChatTransport({
        api: `${server.url}/agents/${agent}/chat`,
        headers: { authorization: `Bearer ${caller.token}` },
      }),
      sendAutomaticallyWhen: (all) =>
        ai.lastAssistantMessageIsCompleteWithToolCalls(all) ||
        ai.lastAssistantMessageIsCompleteWithApprovalResponses(all),
      onToolCall: ({ toolCall: { toolName: tool, toolCallId } }) => {
        ran.push(tool);
        if (tool in tools) void this.addToolOutput({ tool, toolCallId, output: tools[tool] });
      },
    });
    this.ran = ran;
    this.path = `/agents/${agent}/chat/${encodeURIComponent(id)}`;
  }

  /** The text of each message. */
  get texts(): string[] {
    return this.messages.map(({ parts }) => parts.map((part) => part.text ?? '').join(''));
  }

  tool(name: string): Json {
    return this.messages.flatMap(({ parts }) => parts).findLast(({ type }) => type === `tool-${name}`);
  }

  async say({ message }: { message: string }, more: Json = {}): Promise<void> {
    await this.sendMessage({ text: message, ...more });
    assert.ifError(this.error);
  }

  async shows(text: string): Promise<void> {
    await until(`the page to show "${text}"`, () => this.texts.at(-1)?.includes(text));
  }

  async restsOn(text: string): Promise<void> {
    await until(`the page to rest on "${text}"`, () => this.status === 'ready' && this.texts.at(-1)?.endsWith(text));
  }

  async reload(): Promise<ChatPage> {
    const messages = await this.caller.get(`${this.path}/messages`);
    if (messages.length) await ai.validateUIMessages({ messages: structuredClone(messages) });
    return new ChatPage(this.server, this.caller, { ...this.options, id: this.id, messages });
  }
}
