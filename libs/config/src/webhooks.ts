import { createHash } from 'node:crypto';
import { z } from 'zod';
import { httpUrl } from './env.js';

export const WEBHOOK_EVENTS = [
  'run.completed',
  'run.needs_input',
  'run.failed',
  'run.cancelled',
  'approval.requested',
  'approval.decided',
  'handoff.requested',
  'message.created',
] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

/** The outbox's topic for each receiver begins with this. */
export const WEBHOOK_TOPIC_PREFIX = 'webhook:';

const SECRET_FORM = 'must be "whsec_" and at least 24 random bytes in base64, as from: openssl rand -base64 32';

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

const webhookSchema = z
  .strictObject({
    url: httpUrl.describe('Events are posted here.'),
    secret: z
      .string()
      .regex(/^whsec_([A-Za-z\d+/]{4}){8,}([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/, SECRET_FORM)
      .describe('`whsec_`, and the output of `openssl rand -base64 32`.'),
    events: z
      .array(z.enum(WEBHOOK_EVENTS))
      .default([...WEBHOOK_EVENTS])
      .describe('By default all.'),
  })
  // Hashes, since they are stored, and the address may hold a key.
  .transform((webhook) => ({
    ...webhook,
    topic: WEBHOOK_TOPIC_PREFIX + hashOf(webhook.url),
    identity: hashOf(webhook.secret),
  }));

export const webhooksSchema = z
  .array(webhookSchema)
  .refine((all) => new Set(all.map(({ url }) => url)).size === all.length, 'has the same url twice')
  .default([]);

export type WebhookConfig = z.output<typeof webhookSchema>;
