import type { AgentCore, ChatMessage } from 'agentcore/client';

/** Steps after which the model begins its reply again. */
const VOIDING = ['llm_retry', 'run_resumed'];

/** What the run under way has said that the history does not have yet. */
export class LiveReply {
  /** Each call's latest line, by its id. */
  readonly progress = new Map<string, string>();
  private runId?: string;
  /** Each text by the step that it follows. */
  private texts = new Map<number, string>();
  private connection?: AbortController;
  private followed?: string;

  constructor(
    private readonly core: AgentCore,
    private readonly events: { onText(): void; onStep(): void },
  ) {}

  /** With no run, it hangs up. The text stays until the history has it. */
  follow(runId: string | undefined): void {
    if (runId === this.followed) return;
    this.followed = runId;
    this.connection?.abort();
    if (!runId) return;
    this.runId = runId;
    this.texts = new Map();
    this.connection = new AbortController();
    // The history reports whatever goes wrong, and has the reply in the end.
    this.read(runId, this.connection.signal).catch(() => undefined);
  }

  /** The messages, with the run's latest words in their place. */
  addTo(messages: ChatMessage[]): ChatMessage[] {
    const place = messages.findLastIndex(({ metadata }) => metadata.run_id === this.runId);
    const last = messages[place];
    if (!last && !this.followed) return messages;
    const storedSteps = Math.max(0, ...messages.map(({ metadata }) => this.stepsIn(metadata)));
    const parts = [...this.texts].flatMap(([after, text]) =>
      after < storedSteps ? [] : [{ type: 'step-start' }, { type: 'text', text, state: 'streaming' }],
    );
    if (!parts.length) return messages;
    if (last?.role === 'assistant') return messages.with(place, { ...last, parts: [...last.parts, ...parts] });
    const joined =
      messages.filter(({ role, metadata }) => role === 'user' && metadata.run_id === this.runId).length - 1;
    const id = joined > 0 ? `${this.runId}:after:${joined}` : this.runId!;
    const metadata = { run_id: this.runId, author: 'agent', status: 'running' } as ChatMessage['metadata'];
    return messages.toSpliced(last ? place + 1 : messages.length, 0, { id, role: 'assistant', parts, metadata });
  }

  private stepsIn({ run_id, step_count = 0 }: ChatMessage['metadata']): number {
    return run_id === this.runId ? step_count : 0;
  }

  private async read(runId: string, signal: AbortSignal): Promise<void> {
    let lastStep = 0;
    for await (const frame of this.core.withSignal(signal).runs.stream(runId)) {
      if (frame.event === 'content_delta')
        this.texts.set(lastStep, (this.texts.get(lastStep) ?? '') + frame.data.delta);
      if (frame.event === 'tool_progress') this.progress.set(frame.data.call_id, frame.data.text);
      if (VOIDING.includes(frame.event)) this.texts.delete(lastStep);
      if ('seq' in frame.data) {
        lastStep = frame.data.seq;
        this.events.onStep();
      }
      this.events.onText();
    }
  }
}
