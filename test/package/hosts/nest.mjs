// A Nest app with a logger, a pipe, a filter, a `users` table, a Passport strategy named jwt, and a queue named runs.
import { BullModule, getQueueToken, Processor, WorkerHost } from '@nestjs/bullmq';
import { Logger } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AgentCoreModule } from 'agentcore';
import passport from 'passport';
import { EntitySchema } from 'typeorm';

const { DATABASE_URL, REDIS_URL, PORT } = process.env;
const User = new EntitySchema({ name: 'users', columns: { id: { type: String, primary: true } } });
const strategy = { name: 'jwt', authenticate() {} };
passport.use(strategy);

class OwnRuns extends WorkerHost {
  async process({ data }) {
    console.log(`The host's queue got ${JSON.stringify(data)}`);
  }
}
Processor('runs')(OwnRuns);

const imports = [
  TypeOrmModule.forRoot({ type: 'postgres', url: DATABASE_URL, autoLoadEntities: true, synchronize: true }),
  TypeOrmModule.forFeature([User]),
  BullModule.forRoot({ connection: { url: REDIS_URL } }),
  BullModule.registerQueue({ name: 'runs' }),
  AgentCoreModule.forRoot({ path: 'agent/', config: {} }),
];
const print = (message) => console.log(`host: ${message}`);
const app = await NestFactory.create(
  { module: class Host {}, imports, providers: [OwnRuns] },
  { logger: { log: print, warn: print, error: print } },
);
app.useGlobalPipes({ transform: () => Promise.reject(new Error('The pipe.')) });
app.useGlobalFilters({ catch: (_, host) => host.switchToHttp().getResponse().status(418).end() });
await app.enableShutdownHooks().listen(PORT, '127.0.0.1');
await app.get(getQueueToken('runs')).add('own', { own: true });
new Logger().log(`still logging, with its own strategy: ${passport._strategy('jwt') === strategy}`);
