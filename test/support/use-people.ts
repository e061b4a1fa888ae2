import { randomUUID } from 'node:crypto';
import { HttpAgent } from '@ag-ui/client';
import { beforeEach } from '@jest/globals';
import { z } from 'zod';
import { ChatPage } from './chat-page.js';
import { Gate } from './gate.js';
import type { Json } from './json.js';
import { say } from './model/index.js';
import type { Settings } from './sandbox.js';
import { until } from './until.js';
import { useServer } from './use-server.js';

const DECISIONS = {
  'A lawyer!': { handoff: 'Legal', reply: 'One moment.' },
  'The boss!': { handoff: 'Wants the boss' },
  'Write a poem.': { reply: 'Only orders.' },
};

/** A shop whose agents hand over, are steered and take visitors. */
export function usePeople(settings?: Settings) {
  /** The arguments of each call that ran. */
  const ran: Json[] = [];
  const tool = (name, policy) => ({
    name,
    description: name,
    parameters: z.object({ amount: z.number(), customer: z.string().optional(), iban: z.string().optional() }),
    run: (args) => (ran.push(args), 'Receipt R-4711.'),
    ...policy,
  });
  const hooks = { message: ({ text }) => DECISIONS[text] };
  const server = useServer({
    settings,
    codeConfig: ({ outside }) => ({
      redact: ['card_numbers'],
      codeTools: [
        tool('refund', { approval: true, bind: { customer: 'end_user.id' } }),
        tool('payout', { approval: true, background: true, bind: { customer: 'end_user.private.account' } }),
        tool('transfer', { sources: { '/iban': ['staff'] } }),
        tool('wire', { approval: true, sources: { '/iban': ['user'] } }),
        tool('confirm', { approval: true, approver: 'user' }),
        tool('lookup', { bind: { customer: 'end_user.id' } }),
      ],
      webhooks: [
        {
          url: `${outside.url}/hooks`,
          secret: `whsec_${'a'.repeat(32)}`,
          events: ['handoff.requested', 'message.created', 'approval.decided', 'run.cancelled'],
        },
      ],
      agents: {
        support: { public: true, handoff: true, tools: ['refund', 'payout', 'transfer', 'wire', 'confirm'], hooks },
        shop: { public: true, visitors: true, dailyTokens: 1e6, onBusy: 'steer', tools: ['lookup', 'wire'] },
        guarded: { public: true, onBusy: 'steer', memory: true, hooks },
        thrifty: { public: true, dailyTokensPerUser: 1 },
        strict: { public: true, onBusy: 'reject' },
        boss: { public: true, agents: ['support'] },
      },
    }),
  });
  const { user: admin, model, outside } = server;
  const takeWebhooks = () => outside.on('POST /hooks', () => ({}));
  beforeEach(() => {
    ran.length = 0;
    takeWebhooks();
  });

  async function conversation(agent = 'support', profile: Json = {}) {
    const customer = await server.newEndUser(profile);
    const chat_id = randomUUID();
    const id = await customer.newSessionWith(agent, { chat_id });
    const path = `/sessions/${id}`;
    const webhooks = (type: string): Json[] =>
      outside.requests.flatMap(({ body }) => (body.type === type && body.data.chat_id === chat_id ? body.data : []));
    return {
      customer,
      id,
      chat_id,
      path,
      /** Gives the run as staff see it. */
      ask: async (said, fields?) => admin.ended(await customer.submit(id, said, fields)),
      said: async () => (await customer.get(`${path}/messages`)).map(({ author, content }) => [author, content]),
      take: () => admin.expect(204, 'post', `${path}/handoff`),
      reply: (text: string, more = {}) => admin.expect(201, 'post', `${path}/replies`, { text, ...more }),
      release: () => admin.expect(204, 'post', `${path}/release`),
      settled: () => until('every run to end', async () => (await admin.get(`${path}/runs`)).every(hasEnded)),
      webhooks: (type: string, count = 1): Promise<Json[]> =>
        until(`${count} of ${type}`, () => webhooks(type).length >= count && webhooks(type)),
      page: () => new ChatPage(server, customer, { agent, id: chat_id }),
      thread: () =>
        new HttpAgent({
          url: `${server.url}/agents/${agent}/ag-ui`,
          threadId: chat_id,
          headers: { authorization: `Bearer ${customer.token}` },
        }),
    };
  }

  /** Starts a run with `send`, and holds its reply half written. */
  async function underWay<Sent>(send: (script: { message: string }) => Sent, reply: Json = {}) {
    const gate = new Gate();
    const held = say('Off to Paris.', { pieceLength: 4, pause: { gate, after: 1 } });
    const script = model.on('Send it to Paris.', { ...held, ...reply });
    const sent = send(script);
    await gate.reached();
    return { gate, script, sent };
  }

  return { server, admin, model, ran, conversation, underWay };
}

function hasEnded({ status }: Json): boolean {
  return ['completed', 'needs_input', 'failed', 'cancelled'].includes(status);
}
