import { type DynamicModule, Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import type { ClientBase } from 'pg';
import { Database, STATEMENT_TIMEOUT_MS } from './database.js';
import { DatabaseAccess } from './database-access.js';

@Module({})
export class DatabaseModule {
  /** `access` is that of a database that `openDatabase` has migrated. */
  static at(access: DatabaseAccess): DynamicModule {
    const { url, isPooled, searchPath } = access;
    const onConnect = async (client: ClientBase): Promise<void> => {
      if (isPooled) return;
      // Or a statement that we have given up on would keep its server connection until the lock is free.
      await client.query(`SET lock_timeout = ${STATEMENT_TIMEOUT_MS}`);
      if (searchPath) await client.query(`SET search_path = ${searchPath}`);
    };
    return {
      module: DatabaseModule,
      global: true,
      imports: [
        TypeOrmModule.forRoot({
          type: 'postgres',
          url,
          applicationName: 'agentcore',
          autoLoadEntities: true,
          installExtensions: false,
          uuidExtension: 'pgcrypto',
          toRetry: () => false,
          poolSize: 10,
          connectTimeoutMS: 4000,
          extra: { keepAlive: true, idleTimeoutMillis: 300_000, query_timeout: STATEMENT_TIMEOUT_MS, onConnect },
        }),
      ],
      providers: [Database, { provide: DatabaseAccess, useValue: access }],
      exports: [Database, DatabaseAccess],
    };
  }
}
