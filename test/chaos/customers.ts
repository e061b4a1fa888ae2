import type { ClientRequest } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, type Method } from '../support/client.js';
import type { Frame } from '../support/event-stream.js';
import type { Json } from '../support/json.js';
import type { Cluster, Slot } from './cluster.js';
import { TOOLS } from './shop.js';

const REQUEST_MS = 8000;
const RETRY_MS = 250;

export interface Order {
  message: string;
  runId?: string;
  /** All that its client heard, over every connection. */
  frames: Frame[];
  /** Why its client stopped short. */
  error?: string;
}

/** Clients that do what the docs ask: repeat a submission with its key, and resume a stream from its last id. */
export class Customers {
  readonly orders: Order[] = [];
  resumedStreams = 0;
  /** Orders whose clients are still at work. */
  waiting = 0;
  private readonly streams = new Set<{ api: Slot }>();
  private turn = 0;
  private token?: string;

  constructor(private readonly cluster: Cluster) {}

  async register(): Promise<void> {
    this.token = (await new Client(this.nextApi().process).register()).token;
  }

  /** A client of the next API process in turn. */
  client(api = this.nextApi()): Client {
    return new Client(api.process, this.token);
  }

  streamsOn(api: Slot): number {
    return [...this.streams].filter((stream) => stream.api === api).length;
  }

  async place(afterMs: number): Promise<void> {
    const order: Order = { message: `Order ${this.orders.length}`, frames: [] };
    const { message } = order;
    this.orders.push(order);
    this.waiting += 1;
    try {
      await sleep(afterMs);
      const session = await this.insist('post', '/sessions', { name: message, tools_enabled: TOOLS }, message);
      order.runId = (await this.insist('post', `/sessions/${session.id}/run`, { message }, message)).run_id;
      await this.follow(order);
    } catch (error) {
      order.error = (error as Error).message;
    }
    this.waiting -= 1;
  }

  /** Repeats a request that got no answer or a 503. Any other error is the product's fault, unless it is `allowed`. */
  async insist(
    method: Method,
    path: string,
    body: Json,
    key: string,
    allowed?: number,
    token = this.token,
  ): Promise<Json> {
    for (; ; await sleep(RETRY_MS)) {
      const request = new Client(this.nextApi().process, token)
        .request(method, path, body)
        .set('Idempotency-Key', key)
        .timeout(REQUEST_MS);
      const response = await request.catch(() => undefined);
      if (!response || response.status === 503) continue;
      if (response.ok || response.status === allowed) return response.body;
      throw new Error(`${path} gave ${response.status}: ${response.text}`);
    }
  }

  nextApi(): Slot {
    return this.cluster.apis[this.turn++ % this.cluster.apis.length]!;
  }

  private async follow({ runId, frames }: Order): Promise<void> {
    while (frames.at(-1)?.event !== 'done') {
      const open = { api: this.nextApi() };
      const stream = await this.client(open.api)
        .stream(runId!, frames.at(-1)?.id)
        .catch((error: NodeJS.ErrnoException) => {
          if (!error.code && !error.message.includes('gave 503')) throw error;
        });
      if (!stream) {
        await sleep(RETRY_MS);
        continue;
      }
      if (frames.length) this.resumedStreams += 1;
      // A reset is reported on the request too, where it would be an uncaught error.
      (stream.response as unknown as { req: ClientRequest }).req.on('error', () => {});
      this.streams.add(open);
      frames.push(...(await stream.toEnd(Infinity)));
      this.streams.delete(open);
    }
  }
}
