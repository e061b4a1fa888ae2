import { type Logger, pino } from 'pino';
import pretty from 'pino-pretty';
import type { Config } from '#config';
import { messageOf } from '#core';

type Fields = Record<string, unknown>;

/** JSON lines on stdout, or readable ones on a terminal outside production. Pass an error as the field `error`. */
export class Log {
  private constructor(private readonly logger: Logger) {}

  static create(config: Config): Log {
    const isForPeople = process.stdout.isTTY && !config.isProduction;
    const options = {
      level: config.env.LOG_LEVEL,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level: string): Fields => ({ level }) },
      // Only these two: a driver's error also carries its query's parameters, and a client's its headers.
      serializers: {
        error: (error: unknown): Fields => ({ message: messageOf(error), stack: (error as Error | undefined)?.stack }),
      },
      hooks: { streamWrite: (line: string): string => config.withoutSecrets(line) },
    };
    return new Log(
      pino(options, isForPeople ? pretty({ ignore: 'pid,hostname', singleLine: true, sync: true }) : process.stdout),
    );
  }

  /** A log whose every line carries these fields. */
  with(fields: Fields): Log {
    return new Log(this.logger.child(fields));
  }

  debug(message: string, fields: Fields = {}): void {
    this.logger.debug(fields, message);
  }

  info(message: string, fields: Fields = {}): void {
    this.logger.info(fields, message);
  }

  warn(message: string, fields: Fields = {}): void {
    this.logger.warn(fields, message);
  }

  error(message: string, fields: Fields = {}): void {
    this.logger.error(fields, message);
  }
}
