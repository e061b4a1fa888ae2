import { Module } from '@nestjs/common';
import { ExtractionQueue } from './extraction.queue.js';

@Module({ providers: [ExtractionQueue], exports: [ExtractionQueue] })
export class MemoryWorkerModule {}
