import {
  AgentCore,
  type Approval,
  ChatHistory,
  type ChatMessage,
  confirmSignIn,
  fetchWithToken,
  signIn,
} from 'agentcore/client';
import { Kept } from './kept.js';
import { LiveReply } from './live-reply.js';
import { type Draft, Outbox } from './outbox.js';
import { type Host, PageTools } from './page-tools.js';
import { type Address, SignIn } from './sign-in.js';

type Rating = 'up' | 'down';

/** All that the widget knows and does, apart from how it looks. */
export class Chat {
  readonly core: AgentCore;
  readonly history: ChatHistory;
  readonly live: LiveReply;
  readonly tools: PageTools;
  readonly outbox: Outbox;
  /** Whether the panel is open, which goes with the user from page to page. */
  readonly wasOpen: Kept;
  /** The id of the last message that the user has seen or sent. */
  readonly lastSeen: Kept;
  /** Why the user's last action did not count. */
  problem?: { error: unknown } | 'too-late';
  onChange?: () => void;
  private readonly signIn: SignIn;
  /** Set once this browser has opened a sign-in, so that a stranger's link can't connect their account for this user. */
  private readonly isConnecting: Kept;
  private readonly ratings = new Map<string, Rating>();
  private unsubscribe?: () => void;
  private reported?: string;

  constructor(
    readonly key: string,
    private readonly address: Address,
    private readonly host: Host,
  ) {
    const refresh = (): void => void this.history.refresh();
    const changed = (): void => this.onChange?.();
    this.signIn = new SignIn(address);
    this.core = new AgentCore({ url: address.serverUrl, fetch: fetchWithToken(this.signIn.token) });
    this.history = new ChatHistory(this.core, address.agent);
    this.live = new LiveReply(this.core, { onText: changed, onStep: refresh });
    this.tools = new PageTools(this.core, host, refresh);
    this.outbox = new Outbox(
      (message) =>
        this.post(message).catch((error: unknown) => {
          this.report(error);
          throw error;
        }),
      changed,
    );
    this.wasOpen = new Kept('sessionStorage', 'open', address.agent);
    this.isConnecting = new Kept('localStorage', 'connecting', address.serverUrl);
    this.lastSeen = new Kept('localStorage', 'seen', address.serverUrl, address.agent);
  }

  get userId(): string | undefined {
    return this.signIn.userId;
  }

  /** Their unsent text goes with them too. It is kept under their id, since another may sign in on the same tab. */
  get draft(): Kept | undefined {
    return this.userId === undefined ? undefined : new Kept('sessionStorage', 'draft', this.key, this.userId);
  }

  get messages(): ChatMessage[] {
    return this.live.addTo(this.history.state.messages);
  }

  get isLoading(): boolean {
    const { isLoaded, error } = this.history.state;
    return this.unsubscribe !== undefined && !isLoaded && !error;
  }

  /** A closed widget costs the server nothing, unless its user may be waiting for a reply. */
  connect(isOpen: boolean): void {
    this.finishConnecting();
    if (this.signIn.isKnown && (isOpen || this.lastSeen.get())) this.listen();
  }

  disconnect(): void {
    this.unsubscribe?.();
    this.unsubscribe = undefined;
    this.live.follow(undefined);
  }

  send(draft: Draft): void {
    this.problem = undefined;
    this.outbox.add(draft);
  }

  edit({ id, parts }: ChatMessage, text: string): Promise<boolean> {
    const files = parts.filter(({ type }) => type === 'file');
    return this.act(() => this.post({ id, parts: [...files, { type: 'text', text }] }, { messageId: id }));
  }

  regenerate(asked: ChatMessage): Promise<boolean> {
    return this.act(() => this.post(asked, { trigger: 'regenerate-message' }));
  }

  stop(): Promise<boolean> {
    return this.act(async () => {
      await this.core.chats.stop(this.address.agent, this.history.state.id);
      await this.history.refresh();
    });
  }

  decide(confirmation: Approval, approved: boolean): Promise<boolean> {
    return this.act(async () => {
      if (!(await this.history.decide(confirmation, approved))) this.problem = 'too-late';
    });
  }

  /** The call that waits for it then goes on by itself. */
  connectAt(url: string): Promise<boolean> {
    this.isConnecting.set('yes');
    return this.act(async () => {
      await signIn(this.core, url);
      this.isConnecting.set('');
      await this.history.refresh();
    });
  }

  ratingOf({ metadata }: ChatMessage): Rating | undefined {
    return this.ratings.get(metadata.run_id) ?? metadata.rating;
  }

  rate({ metadata: { run_id } }: ChatMessage, rating: Rating): Promise<boolean> {
    return this.act(async () => {
      await this.core.runs.rate(run_id, { rating });
      this.ratings.set(run_id, rating);
    });
  }

  download(fileId: string, name: string): Promise<boolean> {
    return this.act(async () => {
      const href = URL.createObjectURL(await this.core.files.download(fileId));
      Object.assign(document.createElement('a'), { href, download: name }).click();
      URL.revokeObjectURL(href);
    });
  }

  startOver(): Promise<boolean> {
    return this.act(() => this.history.startOver());
  }

  /** This page may be a connection's `returnUrl`. */
  private finishConnecting(): void {
    const confirmation = new URLSearchParams(location.hash.slice(1)).get('confirmation');
    if (!confirmation || !this.isConnecting.get()) return;
    this.isConnecting.set('');
    history.replaceState(history.state, '', location.pathname + location.search);
    void this.act(() => confirmSignIn(this.core, confirmation));
  }

  private listen(): void {
    this.unsubscribe ??= this.history.subscribe(() => {
      const { messages, unfinished, error } = this.history.state;
      const [first] = unfinished;
      this.live.follow(first?.status === 'running' || first?.status === 'queued' ? first.id : undefined);
      this.tools.serve(messages);
      if (error) this.report(error);
      else this.outbox.settle(messages);
      this.onChange?.();
    });
  }

  private async post(
    { id, parts }: Pick<ChatMessage, 'id' | 'parts'>,
    how?: { messageId: string } | { trigger: 'regenerate-message' },
  ): Promise<void> {
    await this.history.open();
    if (!this.lastSeen.get()) this.lastSeen.set(id);
    this.listen();
    await this.core.chats.send(this.address.agent, {
      id: this.history.state.id,
      messages: [{ id, role: 'user', parts }],
      tools: this.tools.offered,
      context: this.host.context,
      ...how,
    });
    await this.history.refresh();
  }

  /** The customer gets a plain notice. The cause, such as a misspelt agent, is for the page's developer. */
  private report(error: unknown): void {
    const line = `AgentCore's chat with "${this.address.agent}": ${String(error)}`;
    if (line !== this.reported) console.warn(line);
    this.reported = line;
  }

  /** Whether it worked. */
  private async act(action: () => Promise<void>): Promise<boolean> {
    this.problem = undefined;
    await action().catch((error: unknown) => (this.problem = { error }));
    this.onChange?.();
    return !this.problem;
  }
}
