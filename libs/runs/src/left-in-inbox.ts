import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { Database } from '#database';
import { Outbox, type OutboxRow } from '#platform';
import { RunReader } from './run-reader.js';
import { RunSubmitter } from './run-submitter.js';
import { Specs } from './specs.js';
import type { RunOptions } from './step.types.js';

interface Unread {
  place: number;
  message: string;
  options: RunOptions;
  message_id: string;
  idempotency_key: string | null;
  request_hash: string | null;
}

const LOCK_SESSION = 'SELECT user_id, cleared_turn FROM sessions WHERE id = $1 FOR NO KEY UPDATE';

// Each keeps its id and its key, so that a client does not show it twice, and its repeat still finds it.
const ID = `coalesce(message_id, run_id || ':user:' || place)`;
const TAKE_FIRST = `
  DELETE FROM inbox WHERE run_id = $1 AND place = (
    SELECT min(place) FROM inbox
    WHERE run_id = $1 AND place > (SELECT count(*) FROM steps WHERE run_id = $1 AND step_type = 'user_message')
  ) RETURNING place, message, options, ${ID} AS message_id, idempotency_key, request_hash`;
// A run that staff answer, or whose own message may be turned away, takes no other.
const MOVE_THE_REST = `
  WITH moved AS (
    UPDATE inbox SET run_id = $2, place = place - $3, message_id = ${ID}
    WHERE run_id = $1 AND place > $3 AND EXISTS (SELECT FROM runs WHERE id = $2 AND NOT is_for_staff AND NOT is_held_back)
    RETURNING place
  )
  UPDATE runs SET joined = (SELECT count(*) FROM moved), idempotency_key = $4, request_hash = $5 WHERE id = $2`;

/** Makes a new run of the messages that had joined one which then failed or was cancelled before it read them. */
@Injectable()
export class LeftInInbox {
  constructor(
    private readonly reader: RunReader,
    private readonly submitter: RunSubmitter,
    private readonly specs: Specs,
    private readonly outbox: Outbox,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** The row goes in the same commit. */
  async resubmit(row: OutboxRow): Promise<void> {
    const run = await this.reader.get(row.run_id, 'turn', 'request_id', 'profile');
    const name = run.agent ?? '';
    const agent = this.config.agents.get(name) ?? {
      ...(await this.specs.find(run.spec_id)),
      name,
      version: run.spec_id as string,
    };
    await this.database.transaction(async (transaction) => {
      const [session] = await transaction.query<{ user_id: string; cleared_turn: number }>(LOCK_SESSION, [
        run.session_id,
      ]);
      // They left the conversation together with their run.
      const isGone = !session || session.cleared_turn >= run.turn || run.replaced;
      if (!(await this.outbox.remove(row, transaction)) || isGone || run.is_hidden) return;
      // The session's user, since a visitor may have signed in meanwhile.
      const server = { kind: 'server', userId: session.user_id, trigger: 'message', agent, transaction } as const;
      const common = { onBusy: 'queue', requestId: run.request_id, profile: run.profile ?? undefined } as const;
      for (;;) {
        const [first] = await transaction.query<Unread>(TAKE_FIRST, [run.id]);
        if (!first) return;
        const { place, message, options, message_id: messageId, idempotency_key, request_hash } = first;
        const { id } = await this.submitter.submit(server, run.session_id, { ...common, message, options, messageId });
        await transaction.query(MOVE_THE_REST, [run.id, id, place, idempotency_key, request_hash]);
      }
    });
  }
}
