import { Processor } from '@nestjs/bullmq';
import type { Job } from 'bullmq';
import { Extractor } from '#memory';
import { PROCESSOR_OPTIONS, QueueProcessor } from '#queue';
import { EXTRACTION_QUEUE, type ExtractionJob } from './extraction.queue.js';

@Processor(EXTRACTION_QUEUE, PROCESSOR_OPTIONS)
export class ExtractionProcessor extends QueueProcessor {
  protected readonly concurrency = 20;
  private readonly working = new Set<Promise<void>>();

  constructor(private readonly extractor: Extractor) {
    super();
  }

  process({ data: { userId } }: Job<ExtractionJob>): Promise<void> {
    const work = this.extractor.catchUp(userId, this.closing);
    this.working.add(work);
    return work.finally(() => this.working.delete(work));
  }

  /** Aborted extractions are handed back before the database closes. */
  override async beforeApplicationShutdown(): Promise<void> {
    await super.beforeApplicationShutdown();
    await Promise.allSettled(this.working);
  }
}
