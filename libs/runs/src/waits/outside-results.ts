import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { type Caller, Credentials, withoutTokens } from '#auth';
import { Config } from '#config';
import { notFound } from '#core';
import { Database } from '#database';
import { NotYet, Outbox } from '#platform';
import { callsOf } from '../calls.js';
import { TOPICS } from '../journal/consequences.js';
import { RunReader, type RunState } from '../run-reader.js';
import type { SentResult, ToolResult } from '../step.types.js';
import { withText } from '../stored-result.js';
import { alreadyResolved, Waits } from './waits.js';

/** A result in the outbox. It is redacted, and not yet cut. */
export interface KeptResult {
  call_id: string;
  outcome: ToolResult;
}

const FIND_CALLBACK = `
  SELECT payload->>'call_id' AS call_id FROM steps
  WHERE run_id = $1 AND step_type = 'tool_call' AND sha256(convert_to(detail->>'callbackKey', 'UTF8')) = sha256($2)`;

const HAS_RESULT_FUNCTION = `SELECT FROM specs WHERE id = $1 AND (body->'functions')::jsonb ? 'result'`;

/** Takes in the results that come from outside a run: a page's, a service's and a child's. */
@Injectable()
export class OutsideResults {
  constructor(
    private readonly reader: RunReader,
    private readonly waits: Waits,
    private readonly credentials: Credentials,
    private readonly outbox: Outbox,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** From the session's own user. */
  async fromClient(caller: Caller, runId: string, callId: string, sent: SentResult): Promise<void> {
    const run = await this.reader.findFor(caller, runId, 'use');
    const call = callsOf(await this.reader.listSteps(runId)).get(callId);
    if (!run.completed_at && call?.waiting?.payload.for !== 'client') throw notFound('call of a client tool');
    const redacted = await this.redacted(sent);
    await this.give(run, callId, { ...resultIn(redacted), sent: redacted });
  }

  async fromService(runId: string, key: string, sent: SentResult): Promise<void> {
    const [found] = isUUID(runId, 'loose')
      ? await this.database.query<{ call_id: string }>(FIND_CALLBACK, [runId, Buffer.from(key)])
      : [];
    if (!found) throw notFound('callback');
    const run = await this.reader.get(runId);
    const outcome = resultIn(await this.redacted(sent));
    const result = withoutTokens(outcome.result, await this.credentials.ofUser(run.user_id, run.tenant));
    await this.give(run, found.call_id, { ...outcome, result });
  }

  async fromChild(parentId: string, callId: string, outcome: ToolResult): Promise<void> {
    const redacted = withText(outcome, await this.config.redaction.text(outcome.result));
    await this.give(await this.reader.get(parentId), callId, redacted);
  }

  /** Whether any of these calls has a result that a worker has yet to store. */
  isKept(runId: string, ...callIds: string[]): Promise<boolean> {
    return this.outbox.hasAny(runId, TOPICS.earlyResult, callIds);
  }

  /** It is kept for a worker if the team's function must see it first, or if a worker still has the run. */
  private async give(run: RunState, call_id: string, outcome: ToolResult): Promise<void> {
    if (await this.isKept(run.id, call_id)) throw alreadyResolved();
    const isGuarded = run.agent !== null && (await this.database.query(HAS_RESULT_FUNCTION, [run.spec_id])).length > 0;
    try {
      if (!isGuarded) return await this.waits.finish(run.id, call_id, outcome);
      await this.waits.awaitedCall(run.id, call_id);
    } catch (error) {
      if (!(error instanceof NotYet)) throw error;
    }
    const kept: KeptResult = { call_id, outcome: { ...outcome, result: this.config.withoutSecrets(outcome.result) } };
    if (!(await this.outbox.addOnce(run.id, TOPICS.earlyResult, call_id, kept))) throw alreadyResolved();
    this.outbox.wake();
  }

  /** As one text, which is how a tool's result is redacted too. */
  private async redacted(sent: SentResult): Promise<SentResult> {
    const { redaction } = this.config;
    if ('error' in sent) return { error: await redaction.text(sent.error) };
    const given = { ...resultIn(sent), sent };
    return withText(given, await redaction.text(given.result)).sent;
  }
}

function resultIn(sent: SentResult): ToolResult {
  if ('error' in sent) return { error: 'failed', result: `The tool failed: ${sent.error}`, outcome: 'done' };
  const result = typeof sent.result === 'string' ? sent.result : JSON.stringify(sent.result);
  return { error: null, result, outcome: 'done' };
}
