import type { OnApplicationShutdown } from '@nestjs/common';
import { Redis } from 'ioredis';
import { messageOf, StartError } from '#errors';
import type { Log } from '#telemetry';

const TIMEOUT_MS = 2000;

export function reconnectDelay(attempt: number): number {
  return Math.min(attempt * 100, 1000);
}

/** This process's two connections. Commands fail at once while Redis is away: nothing may wait for it. */
export class RedisConnection implements OnApplicationShutdown {
  private constructor(
    readonly commands: Redis,
    readonly subscriber: Redis,
  ) {}

  static async open(url: string, log: Log): Promise<RedisConnection> {
    const commands = new Redis(url, {
      lazyConnect: true,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      autoResubscribe: false,
      maxRetriesPerRequest: 0,
      commandTimeout: TIMEOUT_MS,
      // Drops a connection that has gone silent, so that only the first command waits out the timeout.
      socketTimeout: TIMEOUT_MS,
      connectTimeout: 5000,
      keepAlive: 10_000,
      retryStrategy: reconnectDelay,
    });
    const connection = new RedisConnection(commands, commands.duplicate());
    let lastError: unknown;
    const clients = [commands, connection.subscriber].map((client) =>
      client.on('error', (error) => (lastError = error)),
    );
    try {
      await Promise.all(clients.map((client) => client.connect()));
    } catch (error) {
      connection.onApplicationShutdown();
      const { code = messageOf(lastError ?? error) } = Object(lastError) as { code?: string };
      throw new StartError(`Can't connect to Redis (${code}). Check REDIS_URL, and that the server is running.`);
    }
    const reportLoss = (): void => {
      log.warn('Redis is unreachable; carrying on without it');
      commands.once('ready', () => {
        log.info('Redis is back');
        commands.once('reconnecting', reportLoss);
      });
    };
    commands.once('reconnecting', reportLoss);
    return connection;
  }

  /**
   * `commands`, with all that is sent in this turn of the event loop leaving in one write, in order. ioredis's own
   * auto-pipelining would also make each batch wait for the reply to the one before.
   */
  get batch(): Redis {
    const { stream } = this.commands;
    if (this.isUp && !stream.writableCorked) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return this.commands;
  }

  get isUp(): boolean {
    return this.commands.status === 'ready';
  }

  onApplicationShutdown(): void {
    this.commands.disconnect();
    this.subscriber.disconnect();
  }
}
