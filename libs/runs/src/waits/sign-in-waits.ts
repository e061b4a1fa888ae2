import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { ignoreRefusal } from '#core';
import { Database } from '#database';
import { JournalWriter } from '../journal/journal-writer.js';
import { RunReader } from '../run-reader.js';

/** A connection that some call of a conversation waits for. */
export interface AwaitedSignIn {
  connection: string;
  url: string;
}

// $1 has the connections that are for each user, and $2 those for each tenant.
const IS_CONNECTED = `(
  waits.connection = ANY($1) AND EXISTS (SELECT FROM credentials WHERE user_id = waits.user_id AND tenant IS NULL AND connection = waits.connection)
  OR waits.connection = ANY($2) AND EXISTS (SELECT FROM credentials WHERE tenant = waits.tenant AND connection = waits.connection)
)`;
// A run that waits for anything else stays parked, since only then can it take that answer.
const READY = `
  SELECT DISTINCT runs.id, fence, step_count FROM waits JOIN runs ON runs.id = run_id
  WHERE kind = 'sign_in' AND is_parked AND ${IS_CONNECTED}
    AND NOT EXISTS (SELECT FROM waits AS other WHERE other.run_id = runs.id AND other.kind <> 'sign_in' AND other.outcome_seq IS NULL)`;
const IN_CONVERSATION = `
  SELECT DISTINCT ON (connection) connection, payload->>'url' AS url
  FROM waits JOIN runs ON runs.id = run_id JOIN steps USING (run_id, seq)
  WHERE kind = 'sign_in' AND waits.user_id = $3 AND coalesce(root_session_id, session_id) = $4 AND NOT ${IS_CONNECTED}
  ORDER BY connection, position DESC`;

/** It goes by what is stored, so no order of a sign-in, a park and a crash can leave a call waiting. */
@Injectable()
export class SignInWaits {
  private readonly connections: string[][];

  constructor(
    private readonly reader: RunReader,
    private readonly writer: JournalWriter,
    private readonly database: Database,
    { file }: Config,
  ) {
    const names = Object.keys(file.connections);
    this.connections = ['user', 'tenant'].map((per) => names.filter((name) => file.connections[name]!.per === per));
  }

  /** Makes runs due, and adds no step: that is for the worker which starts the call. */
  async wake(): Promise<void> {
    const ready = await this.database.query<{ id: string; fence: number; step_count: number }>(READY, this.connections);
    for (const { id, fence, step_count: stepCount } of ready) {
      const run = await this.reader.get(id).catch(ignoreRefusal);
      if (run) await this.writer.append({ run, fence, stepCount, steps: [], status: 'running' });
    }
  }

  /** With those of its child runs and background calls. */
  async inConversation(userId: string, sessionId: string): Promise<AwaitedSignIn[]> {
    return this.connections.flat().length
      ? this.database.query(IN_CONVERSATION, [...this.connections, userId, sessionId])
      : [];
  }
}
