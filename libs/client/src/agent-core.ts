// A new route is one entry here, its DTO's file in server.types.ts, and a call in test/e2e/client.spec.ts.
import { followEvents, type StreamOptions } from './event-stream.js';
import type * as Server from './server.types.js';
import { type ClientOptions, type Page, Transport } from './transport.js';
import type {
  ChatMessage,
  ChatRequest,
  List,
  Query,
  Reply,
  Run,
  RunEvent,
  Session,
  SessionEvent,
  Step,
} from './types.js';

/** With the same key, a request that is sent again does nothing twice. */
interface Once {
  idempotencyKey?: string;
}

const once = (
  body: object,
  { idempotencyKey }: Once = {},
): { body: object; headers: Record<string, string | undefined> } => ({
  body,
  headers: { 'Idempotency-Key': idempotencyKey },
});

/** A client of an AgentCore server, for Node and browsers, with a method for each route of the native API. */
export class AgentCore {
  readonly #options: ClientOptions;
  readonly #http: Transport;

  constructor(options: ClientOptions) {
    this.#options = options;
    this.#http = new Transport(options);
  }

  /** The same client with this `signal`, such as `AbortSignal.timeout(5000)`, in place of its own. */
  withSignal(signal: AbortSignal): AgentCore {
    return new AgentCore({ ...this.#options, signal });
  }

  get signal(): AbortSignal | undefined {
    return this.#options.signal;
  }

  /** Resolves if the server reaches its stores. */
  health(): Reply<Server.HealthDto> {
    return this.#http.get(['health']);
  }

  /** The caller's own account. A token that you get here is for a new client: this one keeps its own. */
  readonly auth = {
    register: (body: Server.RegisterDto): Reply<Server.TokenDto> =>
      this.#http.send('POST', ['auth', 'register'], { body }),
    registration: (): Reply<Server.RegistrationDto> => this.#http.get(['auth', 'registration']),
    logIn: ({ email, password }: { email: string; password: string }): Reply<Server.TokenDto> =>
      this.#http.send('POST', ['auth', 'token'], { body: new URLSearchParams({ username: email, password }) }),
    changePassword: (body: Server.PasswordChangeDto): Promise<void> =>
      this.#http.send('POST', ['auth', 'password'], { body }),
    me: (): Reply<Server.AccountDto> => this.#http.get(['auth', 'me']),
    updateMe: (body: Server.OwnChangesDto): Reply<Server.AccountDto> =>
      this.#http.send('PATCH', ['auth', 'me'], { body }),
    deleteMe: (): Promise<void> => this.#http.send('DELETE', ['auth', 'me']),
  };

  /** The caller's API keys. */
  readonly apiKeys = {
    create: (body: Server.NewApiKeyDto): Reply<Server.CreatedApiKeyDto> =>
      this.#http.send('POST', ['auth', 'api-keys'], { body }),
    list: (query?: Query): List<Server.ApiKeyDto> => this.#http.list(['auth', 'api-keys'], query),
    delete: (id: string): Promise<void> => this.#http.send('DELETE', ['auth', 'api-keys', id]),
  };

  /** Accounts, for an admin. */
  readonly users = {
    create: (body: Server.NewAccountDto): Reply<Server.AccountDto> => this.#http.send('POST', ['users'], { body }),
    list: (query?: Query<Server.TenantPageQuery>): List<Server.AccountDto> => this.#http.list(['users'], query),
    update: (id: string, body: Server.AccountChangesDto): Reply<Server.AccountDto> =>
      this.#http.send('PATCH', ['users', id], { body }),
    delete: (id: string): Promise<void> => this.#http.send('DELETE', ['users', id]),
  };

  /** Your product's customers, by your own ids. */
  readonly endUsers = {
    createToken: (id: string, body: Partial<Server.EndUserTokenRequestDto> = {}): Reply<Server.TokenDto> =>
      this.#http.send('POST', ['end-users', id, 'token'], { body }),
    list: (query?: Query<Server.EndUsersQuery>): List<Server.EndUserDto> => this.#http.list(['end-users'], query),
    get: (id: string, query?: Server.TenantQuery): Reply<Server.EndUserDto> => this.#http.get(['end-users', id], query),
    export: (id: string, query?: Server.TenantQuery): Promise<Record<string, unknown>> =>
      this.#http.get(['end-users', id, 'export'], query),
    delete: (id: string, query?: Server.TenantQuery): Promise<void> =>
      this.#http.send('DELETE', ['end-users', id], { query }),
  };

  /** The companies that use your product, by your own ids. */
  readonly tenants = {
    put: (id: string, body: Server.TenantSettingsDto = {}): Reply<Server.TenantDto> =>
      this.#http.send('PUT', ['tenants', id], { body }),
    list: (query?: Query<Server.TenantsQuery>): List<Server.TenantDto> => this.#http.list(['tenants'], query),
    get: (id: string): Reply<Server.TenantDto> => this.#http.get(['tenants', id]),
    export: (id: string): Promise<Record<string, unknown>> => this.#http.get(['tenants', id, 'export']),
    delete: (id: string): Promise<void> => this.#http.send('DELETE', ['tenants', id]),
  };

  /** The services at which tools act with a user's own credentials, or their tenant's. */
  readonly connections = {
    list: (): List<Server.ConnectionDto> => this.#http.list(['connections']),
    start: (name: string, body: Server.StartDto = {}): Reply<Server.LinkDto> =>
      this.#http.send('POST', ['connections', name, 'start'], { body }),
    confirm: (name: string, body: Server.ConfirmationDto): Promise<void> =>
      this.#http.send('POST', ['connections', name, 'confirm'], { body }),
    put: (name: string, body: Server.CredentialDto): Promise<void> =>
      this.#http.send('PUT', ['connections', name], { body }),
    delete: (name: string, query?: Server.HolderDto): Promise<void> =>
      this.#http.send('DELETE', ['connections', name], { query }),
  };

  /** The agents of the config. */
  readonly agents = {
    list: (query?: Query): List<Server.AgentDto> => this.#http.list(['agents'], query),
    get: (name: string): Reply<Server.AgentDto> => this.#http.get(['agents', name]),
    /** Needs no token. Gives that of a new end user, who can reach only this agent. */
    createVisitor: (name: string): Reply<Server.TokenDto> => this.#http.send('POST', ['agents', name, 'visitors']),
    /** For accounts. Resolves once the run has ended or needs a person. */
    run: (name: string, body: Server.AgentRunDto, options?: Once): Promise<Run> =>
      this.#http.send('POST', ['agents', name, 'runs'], once(body, options)),
  };

  /** Conversations. */
  readonly sessions = {
    create: (body: Server.NewSessionDto = {}, options?: Once): Promise<Session> =>
      this.#http.send('POST', ['sessions'], once(body, options)),
    list: (query?: Query<Server.SessionsQuery>): Promise<Page<Session>> => this.#http.list(['sessions'], query),
    get: (id: string): Reply<Server.SessionDetailDto> => this.#http.get(['sessions', id]),
    update: (id: string, body: Server.SessionSettingsDto): Promise<Session> =>
      this.#http.send('PATCH', ['sessions', id], { body }),
    delete: (id: string): Promise<void> => this.#http.send('DELETE', ['sessions', id]),
    createToken: (id: string): Reply<Server.TokenDto> => this.#http.send('POST', ['sessions', id, 'token']),
    runs: (id: string, query?: Query<Server.SessionRunsQuery>): List<Server.RecentRunDto> =>
      this.#http.list(['sessions', id, 'runs'], query),
    messages: (id: string, query?: Query): List<Server.MessageDto> =>
      this.#http.list(['sessions', id, 'messages'], query),
    /** Tells of each message, each change of mode, and each run that begins, parks or ends. It resumes by itself, and has no end. */
    events: (id: string, options?: StreamOptions): AsyncIterable<SessionEvent> =>
      followEvents<SessionEvent>(this.#http, ['sessions', id, 'events'], options),
    signIns: (id: string): List<Server.SignInDto> => this.#http.list(['sessions', id, 'sign-ins']),
    /** For staff: takes the conversation from its agent. */
    handOff: (id: string): Promise<void> => this.#http.send('POST', ['sessions', id, 'handoff']),
    reply: (id: string, body: Server.ReplyDto, options?: Once): Reply<Server.MessageDto> =>
      this.#http.send('POST', ['sessions', id, 'replies'], once(body, options)),
    release: (id: string): Promise<void> => this.#http.send('POST', ['sessions', id, 'release']),
    clearMessages: (id: string): Promise<void> => this.#http.send('DELETE', ['sessions', id, 'messages']),
  };

  /** Conversations by the ids that a page gave them, as `useChat` has them. */
  readonly chats = {
    /** Resolves once the request is stored, without waiting for the reply. */
    send: async (agent: string, body: ChatRequest): Promise<void> => {
      const response = await this.#http.open('POST', ['agents', agent, 'chat'], { body });
      await response.body?.cancel();
    },
    messages: (agent: string, id: string, query?: { from_turn?: number }): Promise<ChatMessage[]> =>
      this.#http.get(['agents', agent, 'chat', id, 'messages'], query),
    stop: (agent: string, id: string): Promise<void> => this.#http.send('POST', ['agents', agent, 'chat', id, 'stop']),
  };

  /** A run answers one message. */
  readonly runs = {
    /** Resolves once the run is stored. Sent again with the same `idempotencyKey`, it gives the same run. */
    create: (sessionId: string, body: Server.SubmitRunDto, options?: Once): Reply<Server.AcceptedRunDto> =>
      this.#http.send('POST', ['sessions', sessionId, 'run'], once(body, options)),
    /** Every frame from the start, then live, ending with `done`. It resumes through cuts, 5xx and restarts. */
    stream: (id: string, options?: StreamOptions): AsyncIterable<RunEvent> =>
      followEvents<RunEvent>(this.#http, ['runs', id, 'stream'], options),
    list: (query?: Query<Server.RunsQuery>): List<Server.ListedRunDto> => this.#http.list(['runs'], query),
    get: (id: string): Promise<Run> => this.#http.get(['runs', id, 'status']),
    steps: (id: string, query?: Query): Promise<Page<Step>> => this.#http.list(['runs', id, 'steps'], query),
    citation: (id: string, ref: string): Reply<Server.CitedPassageDto> =>
      this.#http.get(['runs', id, 'citations', ref]),
    attachments: (id: string): List<Server.GivenFileDto> => this.#http.list(['runs', id, 'attachments']),
    cancel: (id: string): Promise<void> => this.#http.send('DELETE', ['runs', id]),
    /** Gives a client tool's call its result. */
    sendResult: (id: string, callId: string, body: Server.SentResult): Promise<void> =>
      this.#http.send('POST', ['runs', id, 'results', callId], { body }),
    rate: (id: string, body: Server.FeedbackDto): Promise<void> =>
      this.#http.send('PUT', ['runs', id, 'feedback'], { body }),
  };

  /** Images and documents, for a run's `attachments`. */
  readonly files = {
    /** A `File` has its own name. */
    upload: (file: Blob, name?: string): Reply<Server.FileDto> => {
      const body = new FormData();
      if (name) body.append('file', file, name);
      else body.append('file', file);
      return this.#http.send('POST', ['files'], { body });
    },
    list: (query?: Query): List<Server.FileDto> => this.#http.list(['files'], query),
    download: async (id: string): Promise<Blob> =>
      (await this.#http.open('GET', ['files', id])).blob().catch((cause: unknown) => this.#http.failUnreachable(cause)),
    delete: (id: string): Promise<void> => this.#http.send('DELETE', ['files', id]),
  };

  /** The documents of knowledge bases. An admin writes them, and staff may read. */
  readonly knowledge = {
    bases: (): List<Server.BaseDto> => this.#http.list(['knowledge']),
    put: (
      base: string,
      id: string,
      body: Server.NewDocumentDto,
      query?: Server.TenantQuery,
    ): Reply<Server.DocumentDto> => this.#http.send('PUT', ['knowledge', base, 'documents', id], { body, query }),
    list: (base: string, query?: Query<Server.DocumentsQuery>): List<Server.DocumentDto> =>
      this.#http.list(['knowledge', base, 'documents'], query),
    search: (base: string, query: Partial<Server.PassageQuery> & { q: string }): List<Server.FoundPassageDto> =>
      this.#http.list(['knowledge', base, 'search'], query),
    delete: (base: string, id: string, query?: Server.TenantQuery): Promise<void> =>
      this.#http.send('DELETE', ['knowledge', base, 'documents', id], { query }),
  };

  /** The calls that the caller may decide. */
  readonly approvals = {
    list: (query?: Query<Server.ApprovalsQuery>): List<Server.ApprovalDto> => this.#http.list(['approvals'], query),
    decide: (runId: string, callId: string, body: Server.DecisionDto): Promise<void> =>
      this.#http.send('POST', ['runs', runId, 'approvals', callId], { body }),
  };

  /** The config's workflows. An admin starts them. */
  readonly workflows = {
    list: (): List<Server.WorkflowDto> => this.#http.list(['workflows']),
    start: (name: string, body: Server.WorkflowRunDto = {}, options?: Once): Reply<Server.StartedRunDto> =>
      this.#http.send('POST', ['workflows', name, 'runs'], once(body, options)),
  };

  /** Runs that start by the clock, for an admin. */
  readonly schedules = {
    create: (body: Server.NewScheduleDto, options?: Once): Reply<Server.ScheduleDto> =>
      this.#http.send('POST', ['schedules'], once(body, options)),
    list: (query?: Query<Server.TenantPageQuery>): List<Server.ScheduleDto> => this.#http.list(['schedules'], query),
    get: (id: string): Reply<Server.ScheduleDto> => this.#http.get(['schedules', id]),
    update: (id: string, body: Server.ScheduleChangesDto): Reply<Server.ScheduleDto> =>
      this.#http.send('PATCH', ['schedules', id], { body }),
    delete: (id: string): Promise<void> => this.#http.send('DELETE', ['schedules', id]),
  };

  /** The record of webhooks, for an admin. */
  readonly webhooks = {
    deliveries: (query?: Query<Server.DeliveriesQuery>): List<Server.DeliveryDto> =>
      this.#http.list(['webhooks', 'deliveries'], query),
    retry: (id: string): Reply<Server.DeliveryDto> => this.#http.send('POST', ['webhooks', 'deliveries', id, 'retry']),
  };

  /** Agents' tokens and cost, for staff. */
  readonly usage = {
    list: (query?: Query<Server.UsageQuery>): List<Server.UsageDto> => this.#http.list(['usage'], query),
  };

  /** The caller's long-term memories. */
  readonly memory = {
    create: (body: Server.NewMemoryDto): Reply<Server.MemoryDto> => this.#http.send('POST', ['memory'], { body }),
    list: (query?: Query): List<Server.MemoryDto> => this.#http.list(['memory'], query),
    search: (query: Partial<Server.SearchQuery> & { q: string }): List<Server.FoundMemoryDto> =>
      this.#http.list(['memory', 'search'], query),
    delete: (id: string): Promise<void> => this.#http.send('DELETE', ['memory', id]),
  };

  /** The models that a session may choose. */
  readonly models = {
    list: (): List<Server.ConfiguredModelDto> => this.#http.list(['models']),
  };

  /** The tools that a session may enable. */
  readonly tools = {
    list: (query?: Query): List<Server.ToolDto> => this.#http.list(['tools'], query),
  };
}
