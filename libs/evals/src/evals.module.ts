import { Module } from '@nestjs/common';
import { LlmModule } from '#llm';
import { Evaluation } from './evaluation.js';
import { Judge } from './judge.js';

@Module({ imports: [LlmModule], providers: [Judge, Evaluation], exports: [Evaluation] })
export class EvalsModule {}
