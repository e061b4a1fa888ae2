import { Module } from '@nestjs/common';
import { Agent } from '#agent';
import { LlmModule } from '#llm';
import { Provenance } from '#provenance';
import { ToolsModule } from '#tools';
import { Runner } from './runner.js';

@Module({ imports: [LlmModule, ToolsModule], providers: [Agent, Provenance, Runner], exports: [Runner] })
export class RunnerModule {}
