import type { AgentCore, ChatMessage, ChatPart } from 'agentcore/client';

export interface PageTool {
  /** With one, the tool is offered to an agent that has `acceptClientTools`. Without, it is one of the config's. */
  description?: string;
  parameters?: object;
  /** `element` is shown in the chat, and has the page's styles. `signal` aborts once the call needs no result. */
  execute(input: unknown, call: { id: string; element: HTMLElement; signal: AbortSignal }): unknown;
}

/** What a page may set on the element, even before the widget's script has run. */
export interface Host extends HTMLElement {
  tools?: Record<string, PageTool>;
  /** For the team's functions and tools. It is read at each message. */
  context?: object;
}

interface Call {
  ending: AbortController;
  outcome: Promise<{ result: unknown } | { error: string }>;
  isSending: boolean;
}

export const isForPage = ({ state, providerExecuted }: ChatPart): boolean =>
  state === 'input-available' && !providerExecuted;

/** Runs each call that waits for the page once, and sends its result until the server has it. */
export class PageTools {
  private readonly calls = new Map<string, Call>();

  constructor(
    private readonly core: AgentCore,
    private readonly host: Host,
    private readonly onSent: () => void,
  ) {}

  get offered(): Record<string, { description: string; parameters?: object }> {
    const tools = Object.entries(this.host.tools ?? {});
    return Object.fromEntries(
      tools.flatMap(([name, { description, parameters }]) =>
        description ? [[name, { description, parameters }]] : [],
      ),
    );
  }

  toolOf({ type }: ChatPart): PageTool | undefined {
    const { tools = {} } = this.host;
    const name = type.slice('tool-'.length);
    return Object.hasOwn(tools, name) ? tools[name] : undefined;
  }

  serve(messages: ChatMessage[]): void {
    const waiting = new Set<string>();
    for (const { parts, metadata } of messages) {
      for (const part of parts.filter((each) => isForPage(each) && this.toolOf(each))) {
        const id = String(part.toolCallId);
        waiting.add(id);
        void this.send(metadata.run_id, id, this.calls.get(id) ?? this.start(id, part));
      }
    }
    for (const [id, { ending }] of this.calls) if (!waiting.has(id)) ending.abort();
  }

  private start(id: string, part: ChatPart): Call {
    const ending = new AbortController();
    const element = Object.assign(document.createElement('div'), { slot: id });
    this.host.append(element);
    ending.signal.addEventListener('abort', () => element.remove());
    const outcome = new Promise((resolve) => {
      resolve(this.toolOf(part)!.execute(part.input, { id, element, signal: ending.signal }));
    }).then(
      (result) => ({ result: result ?? null }),
      (error: unknown) => ({ error: String(error instanceof Error ? error.message : error) }),
    );
    const call = { ending, outcome, isSending: false };
    this.calls.set(id, call);
    return call;
  }

  private async send(runId: string, id: string, call: Call): Promise<void> {
    if (call.isSending) return;
    call.isSending = true;
    try {
      await this.core.runs.sendResult(runId, id, await call.outcome);
      this.onSent();
    } catch (error) {
      // It is sent again when the history is next read. A result that can't be taken must not leave the run waiting.
      call.isSending = false;
      const { status, message } = error as { status?: number; message: string };
      if (status !== undefined && status !== 413 && status !== 422) return;
      call.isSending = true;
      await this.core.runs.sendResult(runId, id, { error: message }).catch(() => (call.isSending = false));
    }
  }
}
