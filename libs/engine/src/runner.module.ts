import { Module } from '@nestjs/common';
import { AgentModule } from '#agent';
import { Provenance } from '#provenance';
import { ToolsModule } from '#tools';
import { Runner } from './runner.js';

@Module({ imports: [AgentModule, ToolsModule], providers: [Provenance, Runner], exports: [Runner] })
export class RunnerModule {}
