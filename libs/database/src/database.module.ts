import { type DynamicModule, Module, type OnApplicationShutdown } from '@nestjs/common';
import type { ClientBase } from 'pg';
import { DataSource } from 'typeorm';
import { Database, STATEMENT_TIMEOUT_MS } from './database.js';
import { DatabaseAccess } from './database-access.js';
import { ENTITIES } from './repositories.js';

@Module({})
export class DatabaseModule implements OnApplicationShutdown {
  constructor(private readonly dataSource: DataSource) {}

  /** `access` is that of a database that `openDatabase` has migrated. */
  static at(access: DatabaseAccess): DynamicModule {
    return {
      module: DatabaseModule,
      global: true,
      providers: [
        Database,
        { provide: DatabaseAccess, useValue: access },
        { provide: DataSource, useFactory: (): Promise<DataSource> => connect(access) },
      ],
      exports: [Database, DatabaseAccess, DataSource],
    };
  }

  async onApplicationShutdown(): Promise<void> {
    await this.dataSource.destroy();
  }
}

function connect({ url, isPooled, searchPath, schema }: DatabaseAccess): Promise<DataSource> {
  const onConnect = async (client: ClientBase): Promise<void> => {
    // The pool stops listening as it lends a connection, and an unheard error ends the process. The next query reports it.
    client.on('error', () => undefined);
    if (isPooled) return;
    // Or a statement that we have given up on would keep its server connection until the lock is free.
    await client.query(`SET lock_timeout = ${STATEMENT_TIMEOUT_MS}`);
    // A prepared plan that was made while a table was small would read all of it until autovacuum comes by.
    // Before PostgreSQL 18 this inflates the cost of a scan that can't be avoided, which would then be compiled.
    await client.query('SET enable_seqscan = off; SET jit = off');
    if (searchPath) await client.query(`SET search_path = ${searchPath}`);
  };
  return new DataSource({
    type: 'postgres',
    url,
    schema,
    applicationName: 'agentcore',
    entities: [...ENTITIES],
    installExtensions: false,
    uuidExtension: 'pgcrypto',
    poolSize: 10,
    connectTimeoutMS: 4000,
    extra: { keepAlive: true, idleTimeoutMillis: 300_000, query_timeout: STATEMENT_TIMEOUT_MS, onConnect },
  }).initialize();
}
