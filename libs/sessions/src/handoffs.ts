import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Accounts, type Caller } from '#auth';
import { Config, workflowIn } from '#config';
import { notFound, Refusal } from '#core';
import { Database, type Transaction } from '#database';
import { Outbox } from '#platform';
import { type Attachment, requireSameRequest, RunControl, RunSubmitter, SessionReader, webhooksOf } from '#runs';
import { openingOf, type ShownMessage, showMessage } from './message.js';
import { SessionChanges } from './session-changes.js';
import type { Session } from './session.entity.js';
import { Sessions } from './sessions.js';

export interface StaffsReply {
  text: string;
  attachments?: Attachment[];
  idempotencyKey?: string;
  requestId: string;
}

const LOCK = 'SELECT FROM sessions WHERE id = $1 FOR NO KEY UPDATE';

// The message of a run that is about to be cancelled is unanswered too.
const TAKE = `
  UPDATE sessions SET mode = 'human', assignee = CASE WHEN $3 THEN $2 ELSE coalesce(assignee, $2) END,
    handed_off_at = CASE WHEN mode = 'human' THEN handed_off_at ELSE now() END,
    waiting_since = CASE WHEN mode = 'human' THEN waiting_since ELSE least(clock_timestamp(), (
      SELECT min(created_at) FROM runs WHERE session_id = $1 AND completed_at IS NULL AND trigger = 'message'
    )) END
  WHERE id = $1`;

// A claim locks the same row, so a run has either begun by now, or will see this.
const LEAVE_QUEUED_TO_STAFF =
  'UPDATE runs SET is_for_staff = true WHERE session_id = $1 AND completed_at IS NULL AND fence = 0';
const UNDER_WAY =
  'SELECT id FROM runs WHERE session_id = $1 AND completed_at IS NULL AND NOT is_for_staff AND turn < coalesce($2, turn + 1) ORDER BY turn DESC';

const FIND_REPLY = 'SELECT turn, request_hash FROM runs WHERE session_id = $1 AND idempotency_key = $2';
const COMPLETE_REPLY = `
  WITH answered AS (UPDATE sessions SET waiting_since = NULL WHERE id = $2)
  UPDATE runs SET status = 'completed', completed_at = now(), idempotency_key = $3, request_hash = $4 WHERE id = $1`;

const RELEASE = `UPDATE sessions SET mode = 'agent', handoff_reason = NULL, waiting_since = NULL, assignee = NULL WHERE id = $1`;

/** What staff do in a conversation: take it, reply, and give it back. An agent's own handoff is a step of its run. */
@Injectable()
export class Handoffs {
  constructor(
    private readonly sessions: Sessions,
    private readonly accounts: Accounts,
    private readonly submitter: RunSubmitter,
    private readonly reader: SessionReader,
    private readonly control: RunControl,
    private readonly changes: SessionChanges,
    private readonly outbox: Outbox,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  async take(caller: Caller, sessionId: string): Promise<void> {
    const session = await this.find(caller, sessionId);
    await this.database.transaction((transaction) => this.takeIn(transaction, caller, session, true));
    await this.silenceAgent(session);
  }

  /** A reply is a turn that has ended before it is seen, so no worker ever has it. */
  async reply(
    caller: Caller,
    sessionId: string,
    { text, attachments, idempotencyKey, requestId }: StaffsReply,
  ): Promise<ShownMessage> {
    const session = await this.find(caller, sessionId);
    const message = await this.config.redaction.text(text);
    const author = { id: caller.userId, name: (await this.accounts.get(caller.userId)).username };
    // No header can hold a line break, so no customer's key is ever taken for this one.
    const key = idempotencyKey && `staff\n${idempotencyKey}`;
    const hash = createHash('sha256')
      .update(JSON.stringify([caller.userId, message, attachments]))
      .digest('base64');
    const turn = await this.database.transaction(async (transaction) => {
      await transaction.query(LOCK, [session.id]);
      const [known] = await transaction.query<{ turn: number; request_hash: string }>(FIND_REPLY, [session.id, key]);
      if (known) requireSameRequest(known.request_hash, hash);
      if (known) return known.turn;
      await this.takeIn(transaction, caller, session, false);
      const agent = { name: session.agent, version: this.config.agents.get(session.agent)?.version ?? '' };
      const server = { kind: 'server', userId: session.user_id, trigger: 'staff', agent, transaction } as const;
      const run = await this.submitter.submit(server, session.id, {
        message,
        onBusy: 'queue',
        options: { author, attachments },
        requestId,
      });
      await transaction.query(COMPLETE_REPLY, [run.id, session.id, key, hash]);
      await this.outbox.add(run.id, webhooksOf({ type: 'message.created' }, this.config), transaction);
      return run.turn;
    });
    await this.silenceAgent(session, turn);
    const [run] = await this.reader.ofSession(session.id, turn - 1, 1);
    if (!run) throw notFound('session');
    return showMessage(openingOf(caller, run)!);
  }

  async release(caller: Caller, sessionId: string): Promise<void> {
    const { id } = await this.find(caller, sessionId);
    await this.database.query(RELEASE, [id]);
    this.changes.announce(id);
  }

  private async find(caller: Caller, id: string): Promise<Session & { agent: string }> {
    const { agent, ...session } = await this.sessions.get(caller, id, 'oversee');
    if (agent === null || session.root_session_id !== null || workflowIn(agent))
      throw new Refusal(
        'conflict',
        'not_a_conversation',
        "Staff can step only into an agent's conversation with a user.",
      );
    return { ...session, agent };
  }

  private async takeIn(
    transaction: Transaction,
    { userId }: Caller,
    { id }: Session,
    fromOthers: boolean,
  ): Promise<void> {
    await transaction.query(TAKE, [id, userId, fromOthers]);
    await transaction.query(LEAVE_QUEUED_TO_STAFF, [id]);
  }

  /** Also for a repeat, whose first try may have stopped before this. Runs after `turn` came after a release. */
  private async silenceAgent({ id, user_id }: Session, turn?: number): Promise<void> {
    await this.control.cancelAll(user_id, await this.database.ids(UNDER_WAY, [id, turn]));
    this.changes.announce(id);
  }
}
