import { BullModule, BullRegistrar, getQueueToken } from '@nestjs/bullmq';
import { type DynamicModule, Global, Module, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { JobSender } from './job-sender.js';
import { QueueBackend } from './queue-backend.js';

@Module({})
class NamedQueuesModule {}

/** BullMQ on Redis, or on the embedded database when there is no Redis. */
@Global()
@Module({
  // Nest finds the processors, and we say when their workers are made. Each takes its queue's connection.
  imports: [
    BullModule.forRoot({ connection: {}, extraOptions: { manualRegistration: true } }),
    BullModule.registerQueue(),
  ],
  providers: [JobSender, QueueBackend],
  exports: [JobSender, QueueBackend],
})
export class QueueModule implements OnModuleInit, OnApplicationShutdown {
  constructor(
    private readonly registrar: BullRegistrar,
    private readonly backend: QueueBackend,
  ) {}

  /** Provides queues for `@InjectQueue` and `@Processor`. */
  static named(...names: string[]): DynamicModule {
    const providers = names.map((name) => ({
      provide: getQueueToken(name),
      inject: [QueueBackend],
      useFactory: (backend: QueueBackend) => backend.openQueue(name),
    }));
    return { module: NamedQueuesModule, providers, exports: providers };
  }

  onModuleInit(): void {
    this.backend.asDefault(() => this.registrar.register());
  }

  async onApplicationShutdown(): Promise<void> {
    await this.backend.closeQueues();
  }
}
