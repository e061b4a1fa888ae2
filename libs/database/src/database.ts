import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Pool, PoolClient, QueryConfig } from 'pg';
import { DataSource } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';

// Kept by the client, so that it also ends a wait on a server that is frozen or cut off.
export const STATEMENT_TIMEOUT_MS = 4000;

export interface Queryable {
  query<Row>(sql: string, values?: unknown[]): Promise<Row[]>;
}

/** Hand-written SQL on TypeORM's pool. Each text is prepared once on a connection, so values must be parameters. */
@Injectable()
export class Database implements Queryable {
  private readonly pool: Pool;
  private readonly statementNames = new Map<string, string>();

  constructor(dataSource: DataSource) {
    this.pool = (dataSource.driver as PostgresDriver).master as Pool;
  }

  query<Row>(sql: string, values: unknown[] = []): Promise<Row[]> {
    return this.send(this.pool, sql, values);
  }

  /** `work` must use only the connection that it is given: the embedded database has no second one. */
  async transaction<T>(work: (connection: Queryable) => Promise<T>): Promise<T> {
    const client = await this.pool.connect();
    const connection: Queryable = { query: (sql, values = []) => this.send(client, sql, values) };
    // A broken connection also rejects the query in flight, which is where it is reported.
    const ignore = (): void => undefined;
    client.on('error', ignore);
    try {
      await connection.query('BEGIN');
      // So that a frozen process can't keep its locks.
      await connection.query(`SET LOCAL idle_in_transaction_session_timeout = ${STATEMENT_TIMEOUT_MS}`);
      const result = await work(connection);
      await connection.query('COMMIT');
      client.off('error', ignore).release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, and can't hang as ROLLBACK could.
      client.release(true);
      throw error;
    }
  }

  private async send<Row>(target: Pool | PoolClient, text: string, values: unknown[]): Promise<Row[]> {
    let name = this.statementNames.get(text);
    if (!name) this.statementNames.set(text, (name = createHash('sha256').update(text).digest('hex').slice(0, 24)));
    const { rows } = await target.query({ name, text, values, query_timeout: STATEMENT_TIMEOUT_MS } as QueryConfig);
    return rows as Row[];
  }
}
