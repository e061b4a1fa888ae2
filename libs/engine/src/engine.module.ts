import { Module } from '@nestjs/common';
import { AgentModule } from '#agent';
import { AuthModule } from '#auth';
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
import { Leases } from './leases.js';
import { ParentBriefs } from './parent-briefs.js';
import { Peers } from './peers.js';
import { Recall } from './recall.js';
import { RunDriver } from './run-driver.js';
import { RunPool } from './run-pool.js';
import { RunProcessor } from './run.processor.js';
import { SourceTurns } from './source-turns.js';
import { Sweep } from './sweep.js';
import { TITLE_QUEUE, TitleProcessor } from './title.processor.js';
import { Topics } from './topics.js';

/** Drives runs, and does the work that follows them. */
@Module({
  imports: [
    AgentModule,
    AuthModule,
    FilesModule,
    KnowledgeModule,
    MemoryModule,
    MetersModule,
    OutboxModule,
    RunsModule,
    SchedulesModule,
    SessionsModule,
    WebhooksModule,
    QueueModule.named(TITLE_QUEUE),
  ],
  providers: [
    Briefing,
    ParentBriefs,
    Chores,
    FollowUps,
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
