import { Module } from '@nestjs/common';
import { LlmModule } from '#llm';
import { Agent } from './agent.js';

@Module({ imports: [LlmModule], providers: [Agent], exports: [Agent] })
export class AgentModule {}
