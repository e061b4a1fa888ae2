import { Module } from '@nestjs/common';
import { LlmModule } from '#llm';
import { ToolsModule } from '#tools';
import { Agent } from './agent.js';
import { Provenance } from './provenance/provenance.js';

@Module({ imports: [LlmModule, ToolsModule], providers: [Agent, Provenance], exports: [Agent] })
export class AgentModule {}
