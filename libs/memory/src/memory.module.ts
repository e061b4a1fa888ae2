import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { LlmModule } from '#llm';
import { Embeddings } from './embeddings.js';
import { Memories } from './memories.js';
import { Memory } from './memory.entity.js';
import { MemorySearch } from './memory-search.js';

@Module({
  imports: [TypeOrmModule.forFeature([Memory]), LlmModule],
  providers: [Embeddings, Memories, MemorySearch],
  exports: [Memories, MemorySearch],
})
export class MemoryModule {}
