import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { LlmModule } from '#llm';
import { RunsModule } from '#runs';
import { ToolsModule } from '#tools';
import { Conversation } from './conversation.js';
import { RecentTurns } from './recent-turns.js';
import { Session } from './session.entity.js';
import { SessionRules } from './session-rules.js';
import { Sessions } from './sessions.js';
import { Summaries } from './summaries.js';
import { Titles } from './titles.js';

@Module({
  imports: [TypeOrmModule.forFeature([Session]), LlmModule, RunsModule, ToolsModule],
  providers: [Conversation, RecentTurns, SessionRules, Sessions, Summaries, Titles],
  exports: [Conversation, RecentTurns, Sessions, Summaries, Titles],
})
export class SessionsModule {}
