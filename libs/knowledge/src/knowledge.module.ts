import { Module } from '@nestjs/common';
import { FilesModule } from '#files';
import { LlmModule } from '#llm';
import { MemoryModule } from '#memory';
import { Bases } from './bases.js';
import { DocumentIntake } from './document-intake.js';
import { Documents } from './documents.js';
import { KnowledgeSearch } from './knowledge-search.js';
import { OlderDocuments } from './older-documents.js';
import { PassageBackfill } from './passage-backfill.js';

const services = [Bases, DocumentIntake, Documents, KnowledgeSearch, OlderDocuments, PassageBackfill];

@Module({ imports: [FilesModule, LlmModule, MemoryModule], providers: services, exports: services })
export class KnowledgeModule {}
