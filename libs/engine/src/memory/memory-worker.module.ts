import { Module } from '@nestjs/common';
import { MemoryModule } from '#memory';
import { QueueModule } from '#queue';
import { BackfillScheduler } from './backfill.scheduler.js';
import { ExtractionProcessor } from './extraction.processor.js';
import { EXTRACTION_QUEUE, ExtractionQueue } from './extraction.queue.js';

@Module({
  imports: [MemoryModule, QueueModule.named(EXTRACTION_QUEUE)],
  providers: [BackfillScheduler, ExtractionProcessor, ExtractionQueue],
  exports: [ExtractionQueue],
})
export class MemoryWorkerModule {}
