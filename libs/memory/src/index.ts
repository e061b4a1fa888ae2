export { MAX_MEMORY_LENGTH, Memories } from './memories.js';
export type { MemoryRecord } from './memory.entity.js';
export { MemoryModule } from './memory.module.js';
export { MAX_SEARCH_RESULTS, MemorySearch } from './memory-search.js';
export { agentAsReader, type MemoryReader } from './reader.js';
export { EmbeddingBackfill } from './embedding-backfill.js';
export { Extractor } from './extraction/extractor.js';
export { UnreadMessages } from './extraction/unread-messages.js';
// What knowledge bases search with too.
export { Backfill, type PendingText } from './backfill.js';
export { closenessBeyondChance, cosineOf } from './baseline.js';
export { Embeddings, type QueryEmbedding } from './embeddings.js';
