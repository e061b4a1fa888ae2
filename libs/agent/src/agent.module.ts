import { Module } from '@nestjs/common';
import { LlmModule } from '#llm';
import { ToolsModule } from '#tools';
import { Agent } from './agent.js';

@Module({ imports: [LlmModule, ToolsModule], providers: [Agent], exports: [Agent] })
export class AgentModule {}
