import type { AgentCore } from './agent-core.js';
import { ChatReader, type StoredChat } from './chat-reader.js';
import { AgentCoreError, isTemporary } from './error.js';
import { pause } from './pause.js';
import type { Approval, Session } from './types.js';

/** A chat as the server has it. */
export interface ChatState extends StoredChat {
  /** For `useChat`. */
  id: string;
  isLoaded: boolean;
  /** Why the rest may be out of date. Unless the server has refused, it is being tried again. */
  error?: AgentCoreError;
}

interface Page {
  hidden: boolean;
  addEventListener(type: string, listener: () => void): void;
  removeEventListener(type: string, listener: () => void): void;
}

const page = (globalThis as { document?: Page }).document;
const emptyChat = (): StoredChat & { id: string } => ({
  id: `chat-${Date.now()}`,
  mode: 'agent',
  messages: [],
  unfinished: [],
  confirmations: [],
  signIns: [],
});

/** Keeps a page's copy of a user's latest chat with an agent true, whatever happens elsewhere or to the connection. */
export class ChatHistory {
  /** A new object after each change. */
  state: ChatState = { ...emptyChat(), isLoaded: false };
  private readonly listeners = new Set<() => void>();
  private connection?: AbortController;
  private reader?: ChatReader;
  private hasSession = false;

  constructor(
    private readonly core: AgentCore,
    private readonly agent: string,
  ) {}

  /** It follows the server while it has a listener. Gives the function that removes this one. */
  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    if (this.listeners.size === 1) {
      page?.addEventListener('visibilitychange', this.reconnect);
      this.reconnect();
    }
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size) return;
      page?.removeEventListener('visibilitychange', this.reconnect);
      this.connection?.abort();
    };
  };

  /** Call it before sending a message: a new chat has no session to follow until then. */
  async open(): Promise<void> {
    if (!this.hasSession) await this.begin(this.state.id);
    else if (this.state.error) this.reconnect();
  }

  startOver(): Promise<void> {
    return this.begin(emptyChat().id);
  }

  /** Reads it now, which is sooner than the server would tell of a change. */
  async refresh(): Promise<void> {
    await this.reader?.read();
  }

  /** False if the call was decided elsewhere, or has lapsed. */
  async decide({ run_id, call_id }: Approval, approved: boolean): Promise<boolean> {
    const counts = await this.core.approvals.decide(run_id, call_id, { approved }).then(
      () => true,
      (error: unknown) => {
        if (error instanceof AgentCoreError && [404, 409].includes(error.status)) return false;
        throw error;
      },
    );
    await this.refresh();
    return counts;
  }

  /** A hidden tab hangs up, since a browser has only six connections to a server for all its tabs. */
  private readonly reconnect = (): void => {
    this.connection?.abort();
    if (page?.hidden || !this.listeners.size) return;
    this.connection = new AbortController();
    void this.follow(AbortSignal.any([this.connection.signal, this.core.signal ?? []].flat()));
  };

  private async begin(chat_id: string): Promise<void> {
    this.adopt(await this.core.sessions.create({ agent: this.agent, chat_id }));
    this.reconnect();
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const core = this.core.withSignal(signal);
    for (let failures = 1; !signal.aborted; failures += 1) {
      try {
        const { items } = await core.sessions.list();
        signal.throwIfAborted();
        const session = items.find(({ agent, chat_id }) => agent === this.agent && chat_id !== null);
        this.adopt(session);
        if (!session) return this.update({ isLoaded: true, error: undefined });
        this.reader = new ChatReader(this.core, session, signal, (chat) => {
          failures = 0;
          this.update({ ...chat, isLoaded: true, error: undefined });
        });
        await this.reader.follow();
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof AgentCoreError)) throw error;
        // The session was deleted, or the page is now somebody else's.
        const isGone = error.status === 404 && this.hasSession;
        if (isGone) this.adopt(undefined);
        else this.update({ error });
        if (!isGone && !isTemporary(error)) return;
      }
      await pause(failures, signal);
    }
  }

  private adopt(session: Session | undefined): void {
    const isSame = session ? session.chat_id === this.state.id : !this.hasSession;
    this.hasSession = session !== undefined;
    if (!isSame) this.update({ ...emptyChat(), ...(session && { id: session.chat_id! }) });
  }

  private update(changes: Partial<ChatState>): void {
    this.state = { ...this.state, ...changes };
    for (const listener of this.listeners) listener();
  }
}
