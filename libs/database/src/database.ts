import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Pool, PoolClient, QueryConfig } from 'pg';
import { DataSource } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { DatabaseAccess } from './database-access.js';

// Kept by the client, so that it also ends a wait on a server that is frozen or cut off.
export const STATEMENT_TIMEOUT_MS = 4000;

export interface Queryable {
  query<Row>(sql: string, values?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Queryable {
  afterCommit(announce: () => void): void;
}

/**
 * Hand-written SQL on TypeORM's pool. Each text is prepared once on a connection, unless a pooler is in between, so
 * values must be parameters.
 */
@Injectable()
export class Database implements Queryable {
  private readonly pool: Pool;
  private readonly statementNames = new Map<string, string>();
  private readonly isPooled: boolean;
  /** The search path, where only a transaction can keep one. */
  private readonly localSearchPath?: string;

  constructor(dataSource: DataSource, { isPooled, searchPath }: DatabaseAccess) {
    this.isPooled = isPooled;
    this.localSearchPath = isPooled ? searchPath : undefined;
    this.pool = (dataSource.driver as PostgresDriver).master as Pool;
  }

  query<Row>(sql: string, values: unknown[] = []): Promise<Row[]> {
    if (this.localSearchPath) return this.transaction((connection) => connection.query<Row>(sql, values));
    return this.send(this.pool, sql, values);
  }

  /** For a statement that selects `id`. */
  async ids(sql: string, values: unknown[]): Promise<string[]> {
    return (await this.query<{ id: string }>(sql, values)).map(({ id }) => id);
  }

  /** For a statement whose best plan depends on its values, such as a list with filters. */
  queryUnprepared<Row>(sql: string, values: unknown[]): Promise<Row[]> {
    return this.isPooled ? this.query(sql, values) : this.send(this.pool, sql, values, false);
  }

  /** `work` must use only the connection that it is given: the embedded database has no second one. */
  async transaction<T>(work: (connection: Transaction) => Promise<T>): Promise<T> {
    const client = await this.pool.connect();
    const announcements: (() => void)[] = [];
    const connection: Transaction = {
      query: (sql, values = []) => this.send(client, sql, values),
      afterCommit: (announce) => void announcements.push(announce),
    };
    try {
      await this.begin(client);
      const result = await work(connection);
      await connection.query('COMMIT');
      for (const announce of announcements) setImmediate(announce);
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, and can't hang as ROLLBACK could.
      client.release(true);
      throw error;
    }
  }

  private async begin(client: PoolClient): Promise<void> {
    // The timeout is there so that a frozen process can't keep its locks.
    const statements = ['BEGIN', `SET LOCAL idle_in_transaction_session_timeout = ${STATEMENT_TIMEOUT_MS}`];
    if (this.localSearchPath) statements.push(`SET LOCAL search_path = ${this.localSearchPath}`);
    await client.query(statements.join('; '));
  }

  private async send<Row>(
    target: Pool | PoolClient,
    text: string,
    values: unknown[],
    isPrepared = !this.isPooled,
  ): Promise<Row[]> {
    const name = isPrepared ? this.nameOf(text) : undefined;
    const { rows } = await target.query({ name, text, values, query_timeout: STATEMENT_TIMEOUT_MS } as QueryConfig);
    return rows as Row[];
  }

  private nameOf(text: string): string {
    const name = this.statementNames.get(text) ?? createHash('sha256').update(text).digest('hex').slice(0, 24);
    this.statementNames.set(text, name);
    return name;
  }
}
