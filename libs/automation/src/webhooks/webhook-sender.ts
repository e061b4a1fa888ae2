import { Injectable } from '@nestjs/common';
import { Webhook } from 'standardwebhooks';
import { asOwner } from '#auth';
import { Config, type WebhookConfig } from '#config';
import { backoff, cleanText, unlessAborted, withDeadline } from '#core';
import { Database } from '#database';
import { Outbound } from '#outbound';
import type { OutboxRow, Topic } from '#platform';
import { Approvals, RunReader, SessionReader, statusBodyOf, type WebhookPayload } from '#runs';
import { chatIdIn, messagesOf, type Session, showMessage } from '#sessions';
import { fetchText } from '#tools';

const FIND_CHAT = 'SELECT chat_key FROM sessions WHERE id = $1';

const ANSWER_BYTES = 500;
const TIMEOUT_SECONDS = 15;
const LEASE_MARGIN_SECONDS = 5;
const SENDS_AT_ONCE = 20;
const LONGEST_WAIT_SECONDS = 4 * 60 * 60;
const GIVE_UP_SECONDS = 3 * 24 * 60 * 60;

/** Waits double from `base` up to four hours, until they add up to three days without their jitter. */
export function retryAfter(tries: number, base: number): number | undefined {
  let waited = 0;
  for (let failures = 1; failures < tries; failures += 1) waited += backoff(failures, base, LONGEST_WAIT_SECONDS, 0);
  return waited < GIVE_UP_SECONDS ? backoff(tries, base, LONGEST_WAIT_SECONDS) : undefined;
}

/** Sends events as Standard Webhooks specifies. Each receiver is a topic of the outbox, so a dead one slows no other. */
@Injectable()
export class WebhookSender {
  constructor(
    private readonly reader: RunReader,
    private readonly approvals: Approvals,
    private readonly sessionReader: SessionReader,
    private readonly database: Database,
    private readonly outbound: Outbound,
    private readonly config: Config,
  ) {}

  topics(): Topic<WebhookPayload>[] {
    return this.config.file.webhooks.map((receiver) => ({
      name: receiver.topic,
      task: 'Sending a webhook',
      slots: SENDS_AT_ONCE,
      leaseSeconds: TIMEOUT_SECONDS + LEASE_MARGIN_SECONDS,
      keepsRecord: true,
      handle: (row, signal) => this.send(receiver, row, signal),
      retryAfter: (tries) => retryAfter(tries, this.config.env.WEBHOOK_RETRY_BASE),
    }));
  }

  private async send(
    { url, secret }: WebhookConfig,
    row: OutboxRow<WebhookPayload>,
    shutdown: AbortSignal,
  ): Promise<void> {
    const body = JSON.stringify({ type: row.payload.type, timestamp: row.created_at, data: await this.dataOf(row) });
    const sentAt = new Date();
    const headers = {
      'content-type': 'application/json',
      'webhook-id': row.id,
      'webhook-timestamp': String(Math.floor(sentAt.getTime() / 1000)),
      'webhook-signature': new Webhook(secret).sign(row.id, sentAt, body),
    };
    const signal = withDeadline(shutdown, TIMEOUT_SECONDS);
    const sent = fetchText(this.outbound, url, { method: 'POST', headers, body, signal }, ANSWER_BYTES);
    const { isOk, status, text } = await unlessAborted(sent, signal);
    if (!isOk) throw new Error(`it answered ${status}${text.trim() && `: ${cleanText(text.trim())}`}`);
  }

  /** Each has the `chat_id` of its conversation, by which a channel finds its own thread. */
  private async dataOf({ run_id, payload: { type, call_id, reason } }: OutboxRow<WebhookPayload>): Promise<object> {
    const run = await this.reader.get(run_id, 'turn');
    const { agent, end_user, session_id: own, root_session_id } = run;
    const session_id = root_session_id ?? own;
    const [session] = await this.database.query<Pick<Session, 'chat_key'>>(FIND_CHAT, [session_id]);
    const tenant = run.tenant ?? undefined;
    const chat_id = chatIdIn(session?.chat_key);
    if (type === 'handoff.requested')
      return { session_id, chat_id, agent: run.root_agent ?? agent, end_user, tenant, run_id, reason };
    if (type === 'message.created') {
      const [turn] = await this.sessionReader.ofSession(session_id, run.turn - 1, 1);
      const messages = turn ? messagesOf(asOwner(run.user_id), turn).map(showMessage) : [];
      return { ...messages[0], session_id, chat_id, agent, end_user, tenant };
    }
    const status = type === 'approval.decided' ? 'decided' : 'pending';
    return {
      ...(call_id === undefined ? statusBodyOf(run) : await this.approvals.asOf(run_id, call_id, status)),
      chat_id,
    };
  }
}
