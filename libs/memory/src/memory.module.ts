import { Module } from '@nestjs/common';
import { repositoriesOf } from '#database';
import { LlmModule } from '#llm';
import { OutboxModule } from '#platform';
import { MetersModule } from '#runs';
import { EmbeddingBackfill } from './embedding-backfill.js';
import { Embeddings } from './embeddings.js';
import { Extractor } from './extraction/extractor.js';
import { UnreadMessages } from './extraction/unread-messages.js';
import { Memories } from './memories.js';
import { Memory } from './memory.entity.js';
import { MemoryScan } from './memory-scan.js';
import { MemorySearch } from './memory-search.js';

@Module({
  imports: [LlmModule, MetersModule, OutboxModule],
  providers: [
    ...repositoriesOf(Memory),
    EmbeddingBackfill,
    Embeddings,
    Extractor,
    Memories,
    MemoryScan,
    MemorySearch,
    UnreadMessages,
  ],
  exports: [EmbeddingBackfill, Embeddings, Extractor, Memories, MemorySearch, UnreadMessages],
})
export class MemoryModule {}
