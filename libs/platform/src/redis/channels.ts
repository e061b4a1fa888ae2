import type { RedisConnection } from './redis-connection.js';

export type Listener = (message: string) => void;

/** Publish and subscribe within this process. A message may be lost, so a listener also has a way to catch up. */
export class Channels {
  protected readonly listeners = new Map<string, Set<Listener>>();

  publish(channel: string, message: string): void {
    this.deliver(channel, message);
  }

  /** Once this resolves, the listener hears whatever is published. */
  subscribe(channel: string, listener: Listener): Promise<void> {
    this.listeners.set(channel, (this.listeners.get(channel) ?? new Set<Listener>()).add(listener));
    return Promise.resolve();
  }

  unsubscribe(channel: string, listener: Listener): void {
    const listeners = this.listeners.get(channel);
    listeners?.delete(listener);
    if (!listeners?.size) this.listeners.delete(channel);
  }

  protected deliver(channel: string, message: string): void {
    for (const listener of this.listeners.get(channel) ?? []) listener(message);
  }
}

const lost = (): void => undefined;

/** The same across processes, with all of a process's subscriptions on one connection. */
export class RedisChannels extends Channels {
  constructor(private readonly redis: RedisConnection) {
    super();
    redis.subscriber.on('message', (channel: string, message: string) => this.deliver(channel, message));
    // Also covers what was subscribed to during the outage, which ioredis knows nothing of.
    redis.subscriber.on('ready', () => {
      for (const channel of this.listeners.keys()) redis.subscriber.subscribe(channel).catch(lost);
    });
  }

  override publish(channel: string, message: string): void {
    this.redis.batch.publish(channel, message).catch(lost);
  }

  override async subscribe(channel: string, listener: Listener): Promise<void> {
    void super.subscribe(channel, listener);
    await this.redis.subscriber.subscribe(channel).catch(lost);
  }

  override unsubscribe(channel: string, listener: Listener): void {
    super.unsubscribe(channel, listener);
    if (!this.listeners.has(channel)) this.redis.subscriber.unsubscribe(channel).catch(lost);
  }
}
