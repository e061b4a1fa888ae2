import { Module } from '@nestjs/common';
import { LlmModule } from '#llm';
import { Provenance } from '#provenance';
import { ToolsModule } from '#tools';
import { Agent } from './agent.js';

@Module({ imports: [LlmModule, ToolsModule], providers: [Agent, Provenance], exports: [Agent] })
export class AgentModule {}
