export { Bases } from './bases.js';
export { Documents, type KnowledgeDocument } from './documents.js';
export { FolderSync } from './folder-sync.js';
export { KnowledgeModule } from './knowledge.module.js';
export { type FoundPassage, KnowledgeSearch } from './knowledge-search.js';
export * from './limits.js';
export { OlderDocuments } from './older-documents.js';
export { PassageBackfill } from './passage-backfill.js';
export { sketchOf } from './sketch.js';
