import { setMaxListeners } from 'node:events';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Config } from '#config';
import { messageOf } from '#core';
import { Log } from '#telemetry';
import { Repeater } from '../repeater.js';
import { Outbox, type OutboxRow } from './outbox.js';

const POLL_MS = 500;
const NOT_YET_SECONDS = 0.25;

/** Thrown by a topic whose row can't be done just now, through nobody's fault. */
export class NotYet extends Error {}

/** How the rows of one topic are done. */
export interface Topic<Payload = object> {
  name: string;
  /** For the log, as in "Sending a webhook". */
  task: string;
  /** Rows at a time in one worker. Each topic has its own, so a slow one holds up no other. */
  slots: number;
  /** Longer than a try can take. After it, another worker tries. */
  leaseSeconds: number;
  /** Whether a row stays as a record once it is done or given up. */
  keepsRecord?: boolean;
  /** It may be called again for the same row. `signal` aborts on a shutdown. */
  handle(row: OutboxRow<Payload>, signal: AbortSignal): Promise<void>;
  /** Seconds until the next try after this many have failed, or undefined to give up. */
  retryAfter(tries: number): number | undefined;
}

/** Does the outbox's work, in a process in which topics are registered. One statement claims for all of them. */
@Injectable()
export class OutboxDrain implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly topics = new Map<string, { topic: Topic; busy: Set<Promise<void>> }>();
  private readonly shutdown = new AbortController();
  private readonly repeater: Repeater;
  private claiming?: Promise<void>;

  constructor(
    private readonly outbox: Outbox,
    private readonly config: Config,
    private readonly log: Log,
  ) {
    this.repeater = new Repeater('Reading the outbox', POLL_MS, () => (this.claiming = this.claim()), log);
    setMaxListeners(0, this.shutdown.signal);
  }

  /** Call it in `onModuleInit`. */
  register<Payload extends object>(topic: Topic<Payload>): void {
    this.topics.set(topic.name, { topic, busy: new Set() });
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.topics.size) return;
    this.repeater.start();
    await this.outbox.onWake(() => this.repeater.hurry());
  }

  /** Rows that are cut off are handed back before the database closes. */
  async onModuleDestroy(): Promise<void> {
    this.repeater.stop();
    this.shutdown.abort();
    await Promise.allSettled([this.claiming]);
    await Promise.all([...this.topics.values()].flatMap(({ busy }) => [...busy]));
  }

  private async claim(): Promise<void> {
    const wanted = [...this.topics.values()].map(({ topic, busy }) => ({
      topic: topic.name,
      room: topic.slots - busy.size,
      lease: topic.leaseSeconds,
    }));
    for (const row of await this.outbox.claim(wanted)) this.start(row);
  }

  private start(row: OutboxRow): void {
    const { topic, busy } = this.topics.get(row.topic)!;
    const work = this.attempt(topic, row)
      .catch((error: unknown) => this.log.warn('An outbox row is left to its lease', { run_id: row.run_id, error }))
      .finally(() => {
        busy.delete(work);
        // For a row that waited for this slot, or for this lane.
        this.repeater.hurry();
      });
    busy.add(work);
  }

  private async attempt(topic: Topic, row: OutboxRow): Promise<void> {
    const { signal } = this.shutdown;
    try {
      signal.throwIfAborted();
      await topic.handle(row, signal);
    } catch (error) {
      if (signal.aborted) return this.outbox.handBack(row, 0);
      if (error instanceof NotYet) return this.outbox.handBack(row, NOT_YET_SECONDS);
      return this.fail(topic, row, error);
    }
    await (topic.keepsRecord ? this.outbox.close(row, 'delivered', null) : this.outbox.remove(row));
  }

  private async fail(topic: Topic, row: OutboxRow, error: unknown): Promise<void> {
    const seconds = topic.retryAfter(row.tries);
    const cause = this.config.withoutSecrets(messageOf(error));
    this.log.warn(`${topic.task} failed`, { run_id: row.run_id, tries: row.tries, retry_in: seconds ?? null, error });
    if (seconds !== undefined) await this.outbox.retryIn(row, seconds, cause);
    else await (topic.keepsRecord ? this.outbox.close(row, 'failed', cause) : this.outbox.remove(row));
  }
}
