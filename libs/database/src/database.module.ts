import { type DynamicModule, Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Database, STATEMENT_TIMEOUT_MS } from './database.js';

/** Where the database is: `DATABASE_URL`, or the embedded one's address. */
export class DatabaseUrl {
  constructor(readonly value: string) {}
}

@Module({})
export class DatabaseModule {
  /** `url` is that of a database that `openDatabase` has migrated. */
  static at(url: string): DynamicModule {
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
          extra: { keepAlive: true, idleTimeoutMillis: 300_000, query_timeout: STATEMENT_TIMEOUT_MS },
        }),
      ],
      providers: [Database, { provide: DatabaseUrl, useValue: new DatabaseUrl(url) }],
      exports: [Database, DatabaseUrl],
    };
  }
}
