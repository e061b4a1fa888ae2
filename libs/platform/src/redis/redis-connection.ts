import type { OnApplicationShutdown } from '@nestjs/common';
import { Redis, ReplyError } from 'ioredis';
import { messageOf, StartError } from '#core';
import type { Log } from '#telemetry';
import { refusalBy, requireFeatures } from './require-features.js';

const TIMEOUT_MS = 2000;
const PING_EVERY_MS = 5000;
/** Longer than BullMQ ever blocks on a command. */
const LONGEST_SILENCE_MS = 12_000;

/** For every connection to Redis, BullMQ's too. */
export const CLIENT_OPTIONS = {
  retryStrategy: (attempt: number): number => Math.min(attempt * 100, 1000),
  // The check sends INFO, which managed servers often forbid.
  enableReadyCheck: false,
  // A partition may leave a connection open and silent. It is dropped once a command has gone unanswered this long.
  socketTimeout: LONGEST_SILENCE_MS,
};

/** This process's two connections. Commands fail at once while Redis is away: nothing may wait for it. */
export class RedisConnection implements OnApplicationShutdown {
  /** The subscriber sends nothing by itself, and so would never notice a silence. */
  private readonly pings = setInterval(() => void this.subscriber.ping().catch(() => undefined), PING_EVERY_MS).unref();

  private constructor(
    readonly commands: Redis,
    readonly subscriber: Redis,
  ) {}

  static async open(url: string, log: Log): Promise<RedisConnection> {
    const commands = new Redis(url, {
      ...CLIENT_OPTIONS,
      lazyConnect: true,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      autoResubscribe: false,
      maxRetriesPerRequest: 0,
      commandTimeout: TIMEOUT_MS,
      // So that only the first command waits out the timeout.
      socketTimeout: TIMEOUT_MS,
      connectTimeout: 5000,
      keepAlive: 10_000,
    });
    const connection = new RedisConnection(commands, commands.duplicate());
    try {
      await connection.connect();
    } catch (error) {
      connection.onApplicationShutdown();
      throw error;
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
    clearInterval(this.pings);
    this.commands.disconnect();
    this.subscriber.disconnect();
  }

  private async connect(): Promise<void> {
    // ioredis would take anything else for database 0.
    if (!Number.isInteger(this.commands.options.db))
      throw new StartError('What follows the host in REDIS_URL must be a database number, such as /0.');
    let lastError: Error | undefined;
    // One at a time: a client that is disconnected in its TLS handshake raises an error that can't be caught.
    for (const client of [this.commands, this.subscriber]) {
      client.on('error', (error) => (lastError = error));
      await client.connect().catch((error: unknown) => {
        throw connectionError(lastError ?? error);
      });
    }
    try {
      // When SELECT is refused, ioredis only emits the error, and goes on in database 0.
      if (lastError) throw lastError;
      await requireFeatures(this.commands, this.subscriber);
    } catch (error) {
      throw error instanceof ReplyError ? refusalBy(error) : connectionError(error);
    }
  }
}

function connectionError(error: unknown): StartError {
  const { code = messageOf(error) } = error as { code?: string };
  const cure = /CERT|SIGNATURE/.test(code)
    ? "Its certificate must be valid for the host in REDIS_URL. If a private CA signed it, name the CA's file in NODE_EXTRA_CA_CERTS, in the environment."
    : 'Check REDIS_URL, which starts with rediss:// for TLS, and that the server is running.';
  return new StartError(`Can't connect to Redis (${code}). ${cure}`);
}
