import { Module } from '@nestjs/common';
import { Agent } from '#agent';
import { LlmModule } from '#llm';
import { Provenance } from '#provenance';
import { ToolsModule } from '#tools';
import { Opening } from './functions/opening.js';
import { RunTools } from './run-tools.js';
import { Runner } from './runner.js';

@Module({
  imports: [LlmModule, ToolsModule],
  providers: [Agent, Opening, Provenance, Runner, RunTools],
  exports: [Opening, Runner, RunTools],
})
export class RunnerModule {}
