import { Module } from '@nestjs/common';
import { AuthModule } from '#auth';
import { repositoriesOf } from '#database';
import { FilesModule } from '#files';
import { KnowledgeModule } from '#knowledge';
import { LlmModule } from '#llm';
import { MemoryModule } from '#memory';
import { OutboxModule } from '#platform';
import { MetersModule, RunsModule } from '#runs';
import { ToolsModule } from '#tools';
import { Agents } from './agents.js';
import { Chats } from './chats.js';
import { Conversation } from './conversation.js';
import { DirectRuns } from './direct-runs.js';
import { Erasure } from './erasure.js';
import { Exporter } from './exporter.js';
import { Handoffs } from './handoffs.js';
import { RecentTurns } from './recent-turns.js';
import { Retention } from './retention.js';
import { Retries } from './retries.js';
import { RightOfWay } from './right-of-way.js';
import { SessionChanges } from './session-changes.js';
import { SessionEvents } from './session-events.js';
import { Session } from './session.entity.js';
import { SessionRules } from './session-rules.js';
import { Sessions } from './sessions.js';
import { Summaries } from './summaries.js';
import { Titles } from './titles.js';
import { Visitors } from './visitors.js';

const services = [
  Agents,
  Chats,
  Conversation,
  DirectRuns,
  Erasure,
  Exporter,
  Handoffs,
  RecentTurns,
  Retention,
  Retries,
  RightOfWay,
  SessionChanges,
  SessionEvents,
  Sessions,
  Summaries,
  Titles,
  Visitors,
];

@Module({
  imports: [
    AuthModule,
    FilesModule,
    KnowledgeModule,
    LlmModule,
    MemoryModule,
    MetersModule,
    OutboxModule,
    RunsModule,
    ToolsModule,
  ],
  providers: [...repositoriesOf(Session), ...services, SessionRules],
  exports: services,
})
export class SessionsModule {}
