import { AsyncLocalStorage } from 'node:async_hooks';
import type { INestApplicationContext } from '@nestjs/common';
import { DataSource, type QueryRunner } from 'typeorm';
import { Accounts } from '#auth';
import { Database } from '#database';
import { Embedder, ModelCaller } from '#llm';
import { RedisConnection } from '#platform';
import { Log, Profile, ProfileFolder, type WaitKind } from '#telemetry';
import { TextReplies } from '../protocols/text-replies.js';

const MAX_SQL_CHARACTERS = 200;

type Method = (...args: unknown[]) => unknown;

/** Made only if `PROFILING_DIR` is set. It wraps this app's own clients, which otherwise carry no timing code. */
export class RequestProfiler {
  private readonly current = new AsyncLocalStorage<Profile>();
  private readonly folder: ProfileFolder;

  constructor(
    app: INestApplicationContext,
    path: string,
    private readonly thresholdSeconds: number,
  ) {
    this.folder = new ProfileFolder(path, app.get(Log));
    this.timeDatabase(app.get(Database), app.get(DataSource));
    const redis = app.get<RedisConnection | null>(RedisConnection);
    for (const client of redis ? [redis.commands, redis.subscriber] : []) {
      this.time(client, 'sendCommand', 'redis', (command) => (command as { name: string }).name);
    }
    this.time(app.get(Embedder), 'embed', 'outside', () => 'embeddings');
    this.time(app.get(ModelCaller), 'reply', 'outside', () => 'model');
    this.time(app.get(ModelCaller), 'complete', 'outside', () => 'model');
    this.time(app.get(Accounts), 'register', 'password', () => 'hash');
    this.time(app.get(Accounts), 'logIn', 'password', () => 'compare');
    this.time(app.get(TextReplies), 'whole', 'run', (run) => (run as { id: string }).id);
  }

  /** Notes in `profile` every call that follows from `serve`. */
  follow(profile: Profile, serve: () => void): void {
    this.current.run(profile, serve);
  }

  saveIfSlow(profile: Profile, request: { request_id: string }): void {
    const { elapsedMs } = profile;
    if (elapsedMs < this.thresholdSeconds * 1000) return;
    const started_at = new Date(Date.now() - elapsedMs).toISOString();
    void this.folder.save(request.request_id, { ...request, started_at, ...profile.report() });
  }

  // A statement's text holds no values: they are parameters.
  private timeDatabase(database: Database, dataSource: DataSource): void {
    const statement = (sql: unknown): string => String(sql).trim().replace(/\s+/g, ' ').slice(0, MAX_SQL_CHARACTERS);
    this.time(database, 'query', 'database', statement);
    this.time(database, 'queryUnprepared', 'database', statement);
    this.time(database, 'transaction', 'database', () => 'transaction');
    const createRunner = dataSource.createQueryRunner.bind(dataSource);
    dataSource.createQueryRunner = (mode): QueryRunner => {
      const runner = createRunner(mode);
      this.time(runner, 'query', 'database', statement);
      return runner;
    };
  }

  private time<T>(client: T, name: keyof T, kind: WaitKind, describe: (firstArgument: unknown) => string): void {
    const methods = client as Record<keyof T, Method>;
    const method = methods[name];
    const { current } = this;
    methods[name] = function (this: unknown, ...args): unknown {
      const end = current.getStore()?.begin(kind, describe(args[0]));
      const result = method.apply(this, args);
      if (end) Promise.resolve(result).then(end, end);
      return result;
    };
  }
}
