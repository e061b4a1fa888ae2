import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import type { Caller } from '#auth';
import { Config } from '#config';
import { ignoreRefusal } from '#core';
import { Database } from '#database';
import {
  OutsideResults,
  type ReplyEvent,
  RunControl,
  type RunOptions,
  RunReader,
  SessionReader,
  type RunState,
  RunSubmitter,
  RunViews,
  type SentResult,
  type SessionRun,
  Waits,
} from '#runs';
import { ToolRegistry } from '#tools';
import { Agents } from './agents.js';
import { chatKeyOf } from './chat-key.js';
import { joinedTo, type Message, openingOf, runIdIn } from './message.js';
import { RightOfWay } from './right-of-way.js';
import type { Session } from './session.entity.js';
import { Sessions } from './sessions.js';

const RUNS_PER_READ = 20;
/** How far back an answer is looked for. */
const RECENT_TURNS = 100;

// The latest message's run, or else the run that the others are queued behind.
const UNDER_WAY = `
  SELECT id FROM runs WHERE session_id = $1 AND completed_at IS NULL
  ORDER BY CASE WHEN trigger = 'message' THEN -turn ELSE turn END LIMIT 1`;

// From the steps, since an answer may be a repeat, whose wait is gone.
const FIND_ASK = `
  SELECT id, ask.seq FROM runs, LATERAL (
    SELECT max(seq) AS seq FROM steps WHERE run_id = runs.id AND (
      (step_type = 'waiting' AND payload->>'for' = 'client' AND payload->>'call_id' = ANY($3))
      OR (step_type = 'needs_approval' AND payload->>'approver' = 'user' AND payload->>'call_id' = ANY($4))
    )
  ) AS ask WHERE session_id = $1 AND turn > $2 AND ask.seq IS NOT NULL ORDER BY turn DESC LIMIT 1`;

const OUTCOMES = `
  SELECT options->'outcome'->>'call_id' AS call_id, options->'outcome'->>'error' AS error
  FROM runs WHERE session_id = $1 AND turn > $2 AND trigger = 'result'`;

/** A chat, as its client names it. */
export interface ChatAddress {
  caller: Caller;
  agent: string;
  id: string;
}

export interface ChatMessage {
  id: string;
  text: string;
  options: RunOptions;
  /** With `regenerate` or `edit`, a message that the session knows is run again. */
  intent: 'send' | 'edit' | 'regenerate';
  requestId: string;
}

export interface ChatAnswers {
  results: Map<string, SentResult>;
  decisions: Map<string, { approved: boolean; reason: string | null }>;
}

/** A run, and how to read what the client lacks of it. */
export interface ChatReply {
  run: RunState;
  /** The place of the request's message, if that joined the run. */
  joinedAs?: number;
  follow(signal: AbortSignal): AsyncIterable<ReplyEvent>;
}

interface Outcome {
  call_id: string;
  error: string | null;
}

/** A stored run as a chat shows it. */
export interface ChatTurn {
  run: SessionRun;
  opening?: Message;
  joined: Message[];
  events: AsyncIterable<ReplyEvent>;
}

/** What the front ends' protocols do to a session. Its journal is the conversation, whatever history a client sends. */
@Injectable()
export class Chats {
  constructor(
    private readonly agents: Agents,
    private readonly sessions: Sessions,
    private readonly submitter: RunSubmitter,
    private readonly reader: RunReader,
    private readonly sessionReader: SessionReader,
    private readonly views: RunViews,
    private readonly control: RunControl,
    private readonly rightOfWay: RightOfWay,
    private readonly waits: Waits,
    private readonly results: OutsideResults,
    private readonly tools: ToolRegistry,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** A chat that has no session yet is empty and idle. One that has outlives its agent. */
  async find({ caller, agent, id }: ChatAddress): Promise<Session | null> {
    const session = await this.sessions.findByKey(caller, agent, chatKeyOf(id));
    if (!session) this.agents.get(caller, agent);
    return session;
  }

  /** Whether a page may bring tools of its own. */
  async takesClientTools(address: ChatAddress): Promise<boolean> {
    const agent = this.agents.list(address.caller).find(({ name }) => name === address.agent);
    if (!agent) await this.find(address);
    return agent?.acceptClientTools ?? false;
  }

  /** Runs a new message, an edited one or one that is to be answered again. A repeat gets the run that it made. */
  async send({ caller, agent, id }: ChatAddress, sent: ChatMessage): Promise<ChatReply> {
    const session = await this.sessions.open(caller, chatKeyOf(id), { agent });
    const runId = runIdIn(sent.id);
    const known = await this.sessionReader.ofMessage(
      session.id,
      session.cleared_turn,
      sent.id,
      isUUID(runId) ? runId! : null,
    );
    const text = known && (await this.config.redaction.text(sent.text));
    const joinedAs = known
      ? joinedTo(known).findIndex((joined) => joined.id === sent.id && joined.text === text) + 1
      : 0;
    if (known && joinedAs && sent.intent === 'send') return this.replyOf(caller, known, { joinedAs });
    const message = (known && inPlaceOf(known, sent)) ?? sent;
    if (known && message === sent && isRepeat({ ...sent, text: text! }, known, session)) {
      // Its first try may have stopped before this.
      if (known.status === 'queued') await this.rightOfWay.giveTo(known);
      return this.replyOf(caller, known);
    }

    const accepted = await this.submitter.submit(caller, session.id, {
      message: message.text,
      messageId: message.id,
      options: message.options,
      replaceFrom: known && !known.replaced ? known.id : undefined,
      requestId: message.requestId,
      // Copies that come together have all seen the same earlier run, or none.
      idempotencyKey: createHash('sha256').update(`${known?.id} ${session.cleared_turn} ${message.id}`).digest('hex'),
    });
    const run = await this.reader.get(accepted.id, 'turn');
    await this.rightOfWay.giveTo(run);
    return this.replyOf(caller, run, { joinedAs: accepted.joinedAs ?? undefined });
  }

  /** Stores results and decisions. One that is a repeat, or too late, changes nothing, and the reply says what counts. */
  async answer(address: ChatAddress, { results, decisions }: ChatAnswers): Promise<ChatReply | undefined> {
    const session = await this.find(address);
    if (!session) return undefined;
    const after = Math.max(session.cleared_turn, session.last_turn - RECENT_TURNS);
    const values = [session.id, after, [...results.keys()], [...decisions.keys()]];
    const [ask] = await this.database.query<{ id: string; seq: number }>(FIND_ASK, values);
    if (!ask) return undefined;

    const { caller } = address;
    for (const [callId, sent] of results)
      await this.results.fromClient(caller, ask.id, callId, sent).catch(ignoreRefusal);
    for (const [call_id, decision] of decisions)
      await this.waits.decide(caller, ask.id, { call_id, ...decision }, this.tools).catch(ignoreRefusal);
    return this.replyOf(caller, await this.reader.get(ask.id), { askedAt: ask.seq });
  }

  /** For a run whose answers came with the user's next message. Nobody would see its reply, and the next run has its results. */
  async abandon({ run }: ChatReply): Promise<void> {
    if (!run.is_parked) await this.control.cancelAll(run.user_id, [run.id]);
  }

  /** The reply that the user waits for, from its start. */
  async resume(address: ChatAddress): Promise<ChatReply | undefined> {
    const session = await this.find(address);
    const [run] = session ? await this.database.query<{ id: string }>(UNDER_WAY, [session.id]) : [];
    return run && this.replyOf(address.caller, await this.reader.get(run.id));
  }

  async stop(address: ChatAddress): Promise<void> {
    const session = await this.find(address);
    if (session) await this.control.cancelSession(session.user_id, session.id);
  }

  /** Oldest first, and read as they are asked for. Of the run that `cut` names, only the first steps count. */
  async *history(
    caller: Caller,
    session: Session | null,
    signal: AbortSignal,
    { fromTurn = 0, cut }: { fromTurn?: number; cut?: { runId?: string; lastSeq: number } } = {},
  ): AsyncGenerator<ChatTurn> {
    if (!session) return;
    let after = Math.max(session.cleared_turn, fromTurn - 1);
    const outcomes = await this.database.query<Outcome>(OUTCOMES, [session.id, after]);
    const errors = new Map(outcomes.map(({ call_id, error }) => [call_id, error]));
    for (let isMore = true; isMore;) {
      const read = (): Promise<SessionRun[]> => this.sessionReader.ofSession(session.id, after, RUNS_PER_READ);
      const runs = await this.reader.inTurn(session.user_id, read, signal);
      for (const run of runs.filter(({ replaced }) => !replaced)) {
        const lastSeq = run.id === cut?.runId ? cut.lastSeq : run.step_count;
        yield {
          run,
          opening: openingOf(caller, run),
          joined: joinedTo(run),
          events: settled(this.views.storedChat(caller, run, signal, lastSeq), errors),
        };
      }
      after += RUNS_PER_READ;
      isMore = runs.length === RUNS_PER_READ;
    }
  }

  private replyOf(caller: Caller, run: RunState, from: { askedAt?: number; joinedAs?: number } = {}): ChatReply {
    return { run, joinedAs: from.joinedAs, follow: (signal) => this.views.chat(caller, run, signal, from) };
  }
}

/** A background call that has ended since is pending no more. `errors` has each of those, by its id. */
async function* settled(
  events: AsyncIterable<ReplyEvent>,
  errors: Map<string, string | null>,
): AsyncGenerator<ReplyEvent> {
  for await (const event of events) {
    const error = event.kind === 'result' ? errors.get(event.callId) : undefined;
    if (event.kind !== 'result' || error === undefined) yield event;
    else yield { ...event, result: error ? { error } : { output: null } };
  }
}

/** A message that joined a run has no turn of its own to replace. So that run's words before it are said again with it. */
function inPlaceOf(known: SessionRun, message: ChatMessage): ChatMessage | undefined {
  const joined = joinedTo(known);
  const place = joined.findIndex(({ id }) => id === message.id);
  if (place < 0) return undefined;
  const text = [known.user_message, ...joined.slice(0, place).map((earlier) => earlier.text), message.text].join(
    '\n\n',
  );
  const attachments = [...(known.options.attachments ?? []), ...(message.options.attachments ?? [])];
  return {
    ...message,
    text,
    options: { ...message.options, attachments: attachments.length ? attachments : undefined },
  };
}

function isRepeat({ text, options, intent }: ChatMessage, known: SessionRun, session: Session): boolean {
  const filesOf = ({ attachments = [] }: RunOptions): string => attachments.map(({ id }) => id).join();
  if (text !== known.user_message || filesOf(options) !== filesOf(known.options)) return false;
  // There is no reply to make anew.
  if (session.mode === 'human') return !known.replaced;
  // An AG-UI page that has dropped a reply sends the same message under a new id of its own for the run.
  const isAskedAgain =
    known.options.client_run_id !== undefined &&
    options.client_run_id !== undefined &&
    options.client_run_id !== known.options.client_run_id;
  if (intent === 'regenerate' || isAskedAgain) return known.completed_at === null && !known.replaced;
  // Even with the same words, an edit drops the messages that followed.
  return intent === 'send' || known.turn === session.last_turn;
}
