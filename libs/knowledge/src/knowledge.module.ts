import { Module } from '@nestjs/common';
import { LlmModule } from '#llm';
import { MemoryModule } from '#memory';
import { Bases } from './bases.js';
import { Documents } from './documents.js';
import { KnowledgeSearch } from './knowledge-search.js';
import { PassageBackfill } from './passage-backfill.js';

const services = [Documents, KnowledgeSearch, PassageBackfill];

@Module({ imports: [LlmModule, MemoryModule], providers: [Bases, ...services], exports: services })
export class KnowledgeModule {}
