import { Injectable } from '@nestjs/common';
import type { Caller } from '#auth';
import { agentNameOf, Config } from '#config';
import { shorten } from '#core';
import { Database, type Transaction } from '#database';
import { type RunOptions, type RunStatus, RunSubmitter, WORKFLOW_SPEC } from '#runs';
import { acceptWorkflowInput } from './workflow-input.js';

const PREVIEW_TOKENS = 200;

// Its end user never sees it. With a key, requests that come together get one session.
const OPEN_SESSION = `
  INSERT INTO sessions (user_id, agent, name, chat_key, end_user, is_internal)
  SELECT id, $2, $3, $4, external_id, external_id IS NOT NULL FROM users WHERE id = $1
  ON CONFLICT (user_id, agent, chat_key) WHERE chat_key IS NOT NULL DO UPDATE SET name = sessions.name RETURNING id`;

export interface StartedRun {
  id: string;
  session_id: string;
  status: RunStatus;
}

interface Terms {
  requestId: string;
  idempotencyKey?: string;
  /** For a schedule, whose next time is stored with the run. */
  transaction?: Transaction;
}

/** Starts workflows, each in a session of its own. */
@Injectable()
export class Workflows {
  constructor(
    private readonly submitter: RunSubmitter,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  async start(owner: Caller, name: string, input: unknown, terms: Terms): Promise<StartedRun> {
    return this.submit(owner, await acceptWorkflowInput(this.config, name, input), terms);
  }

  /** For an input that has been accepted before. */
  async submit(
    { userId, profile }: Caller,
    workflow: NonNullable<RunOptions['workflow']>,
    { transaction, ...terms }: Terms,
  ): Promise<StartedRun> {
    const agent = { name: agentNameOf(workflow.name), version: WORKFLOW_SPEC.id };
    const key = terms.idempotencyKey && `workflow ${terms.idempotencyKey}`;
    const [session] = await (transaction ?? this.database).query<{ id: string }>(OPEN_SESSION, [
      userId,
      agent.name,
      workflow.name,
      key,
    ]);
    const session_id = session?.id ?? '';
    const server = {
      kind: 'server',
      userId,
      trigger: transaction ? 'schedule' : 'workflow',
      agent,
      transaction,
    } as const;
    const message = `${workflow.name} ${shorten(JSON.stringify(workflow.input), PREVIEW_TOKENS)}`;
    const { id, status } = await this.submitter.submit(server, session_id, {
      ...terms,
      message,
      onBusy: 'queue',
      options: { workflow },
      profile,
    });
    return { id, session_id, status };
  }
}
