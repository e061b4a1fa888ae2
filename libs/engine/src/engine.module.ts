import { Module } from '@nestjs/common';
import { AuthModule, ConnectionsModule } from '#auth';
import { SchedulesModule, WebhooksModule } from '#automation';
import { FilesModule } from '#files';
import { KnowledgeModule } from '#knowledge';
import { MemoryModule } from '#memory';
import { OutboxModule, QueueModule } from '#platform';
import { MetersModule, RunsModule } from '#runs';
import { SessionsModule } from '#sessions';
import { Briefing } from './briefing.js';
import { Chores } from './chores.js';
import { FollowUps } from './follow-ups.js';
import { KeptResults } from './functions/kept-results.js';
import { Leases } from './leases.js';
import { ParentSources } from './parent-sources.js';
import { Peers } from './peers.js';
import { Recall } from './recall.js';
import { RunDriver } from './run-driver.js';
import { RunPool } from './run-pool.js';
import { RunProcessor } from './run.processor.js';
import { RunnerModule } from './runner.module.js';
import { SourceTurns } from './source-turns.js';
import { Sweep } from './sweep.js';
import { TITLE_QUEUE, TitleProcessor } from './title.processor.js';
import { Topics } from './topics.js';

/** Drives runs, and does the work that follows them. */
@Module({
  imports: [
    AuthModule,
    ConnectionsModule,
    FilesModule,
    KnowledgeModule,
    MemoryModule,
    MetersModule,
    OutboxModule,
    RunnerModule,
    RunsModule,
    SchedulesModule,
    SessionsModule,
    WebhooksModule,
    QueueModule.named(TITLE_QUEUE),
  ],
  providers: [
    Briefing,
    ParentSources,
    Chores,
    FollowUps,
    KeptResults,
    Leases,
    Peers,
    Recall,
    RunDriver,
    RunPool,
    RunProcessor,
    SourceTurns,
    Sweep,
    TitleProcessor,
    Topics,
  ],
})
export class EngineModule {}
