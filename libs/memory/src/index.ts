export { MAX_MEMORY_LENGTH, Memories } from './memories.js';
export type { FoundMemory, MemoryRecord } from './memory.entity.js';
export { MemoryModule } from './memory.module.js';
export { MAX_SEARCH_RESULTS, MemorySearch } from './memory-search.js';
export { EmbeddingBackfill } from './embedding-backfill.js';
export { Extractor } from './extraction/extractor.js';
export { KEYWORDS_VERSION, keywordsOf } from './keywords/keywords.js';
