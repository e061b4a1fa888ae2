import { Module } from '@nestjs/common';
import { AgentModule } from '#agent';
import { MemoryModule } from '#memory';
import { QueueModule } from '#queue';
import { RunsModule } from '#runs';
import { SessionsModule } from '#sessions';
import { Briefing } from './briefing.js';
import { FollowUps } from './follow-ups.js';
import { Leases } from './leases.js';
import { MemoryWorkerModule } from './memory/memory-worker.module.js';
import { RetentionScheduler } from './retention.scheduler.js';
import { RunDriver } from './run-driver.js';
import { RunPool } from './run-pool.js';
import { RunProcessor } from './run.processor.js';
import { SUMMARY_QUEUE, SummaryProcessor } from './summary.processor.js';
import { Sweep } from './sweep.js';
import { TITLE_QUEUE, TitleProcessor } from './title.processor.js';

/** Drives runs, and does the work that follows them. */
@Module({
  imports: [
    AgentModule,
    MemoryModule,
    RunsModule,
    SessionsModule,
    MemoryWorkerModule,
    QueueModule.named(SUMMARY_QUEUE, TITLE_QUEUE),
  ],
  providers: [
    Briefing,
    FollowUps,
    Leases,
    RetentionScheduler,
    RunDriver,
    RunPool,
    RunProcessor,
    SummaryProcessor,
    Sweep,
    TitleProcessor,
  ],
})
export class EngineModule {}
