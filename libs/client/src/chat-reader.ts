import type { AgentCore } from './agent-core.js';
import { isPending } from './plain-words.js';
import type { RunStatus, SignInDto as AwaitedSignIn } from './server.types.js';
import type { Approval, ChatMessage, Session } from './types.js';

const UNFINISHED: RunStatus[] = ['queued', 'running', 'needs_approval', 'waiting'];
/** A session's events don't tell of the confirmations and sign-ins of its children and background calls. */
const POLL_MS = 3000;

export interface StoredChat {
  mode: Session['mode'];
  messages: ChatMessage[];
  /** The runs that have not ended, oldest first. */
  unfinished: { id: string; status: RunStatus }[];
  /** The calls that the user may confirm now. */
  confirmations: Approval[];
  /** The connections that calls wait for. Give a `url` to `signIn`. */
  signIns: AwaitedSignIn[];
}

/** Reads one session again after each of its events, until anything fails. Turns that have settled are read only once. */
export class ChatReader {
  private readonly failure = new AbortController();
  private readonly signal: AbortSignal;
  private readonly core: AgentCore;
  private messages: ChatMessage[] = [];
  private settledTurn?: number;
  private fromTurn = 0;
  private wantsAll = true;
  private lastRead = Promise.resolve();
  private nextRead?: Promise<void>;
  private poll?: ReturnType<typeof setTimeout>;

  constructor(
    core: AgentCore,
    private readonly session: Session,
    signal: AbortSignal,
    private readonly onRead: (chat: StoredChat) => void,
  ) {
    this.signal = AbortSignal.any([signal, this.failure.signal]);
    this.core = core.withSignal(this.signal);
  }

  /** It ends only by throwing. */
  async follow(): Promise<void> {
    // A new reader finds out all that was missed.
    const onRetry = (error: Error): void => this.failure.abort(error);
    try {
      for await (const { event, id, data } of this.core.sessions.events(this.session.id, { onRetry })) {
        this.settledTurn = Number(id);
        // It tells of a call that an earlier turn shows as pending.
        if (event === 'run' && data.trigger === 'result') this.wantsAll = true;
        void this.read();
      }
    } finally {
      this.failure.abort();
      clearTimeout(this.poll);
    }
  }

  /** Those who ask during one read share the next. */
  read(): Promise<void> {
    this.nextRead ??= this.lastRead.then(() => {
      this.nextRead = undefined;
      return (this.lastRead = this.readNow().catch((error: unknown) => this.failure.abort(error)));
    });
    return this.nextRead;
  }

  private async readNow(): Promise<void> {
    const { id, agent, chat_id } = this.session;
    const from_turn = this.wantsAll ? 0 : this.fromTurn;
    this.wantsAll = false;
    this.fromTurn = (this.settledTurn ?? -1) + 1;
    const [{ mode, runs }, latest, approvals] = await Promise.all([
      this.core.sessions.get(id),
      this.core.chats.messages(agent!, chat_id!, { from_turn: from_turn || undefined }),
      this.core.approvals.list({ session_id: id, order: 'oldest' }),
    ]);
    this.signal.throwIfAborted();
    const keptBefore = Math.min(from_turn, ...latest.flatMap(({ metadata }) => metadata.replaces_from ?? []));
    // No edit takes staff's words back.
    const kept = this.messages.filter(
      ({ metadata: { turn, author } }) => turn < (author === 'staff' ? from_turn : keptBefore),
    );
    this.messages = [...kept, ...latest];
    const unfinished = runs.filter(({ status }) => UNFINISHED.includes(status)).reverse();
    const hasInnerWork =
      unfinished.some(({ status }) => status === 'waiting') || this.messages.some(({ parts }) => parts.some(isPending));
    const mayAwaitSignIn = hasInnerWork || unfinished.some(({ status }) => status === 'needs_approval');
    const signIns = mayAwaitSignIn ? (await this.core.sessions.signIns(id)).items : [];
    this.onRead({ mode, messages: this.messages, unfinished, confirmations: approvals.items, signIns });

    clearTimeout(this.poll);
    if (hasInnerWork) this.poll = setTimeout(() => void this.read(), POLL_MS);
  }
}
