import { Processor } from '@nestjs/bullmq';
import type { Job } from 'bullmq';
import { PROCESSOR_OPTIONS, QueueProcessor } from '#queue';
import { Summaries } from '#sessions';

export const SUMMARY_QUEUE = 'summaries';

export interface SummaryJob {
  userId: string;
  sessionId: string;
  through: number;
}

/** A job that fails or is lost is asked for again by the session's next run, which goes on without it. */
@Processor(SUMMARY_QUEUE, PROCESSOR_OPTIONS)
export class SummaryProcessor extends QueueProcessor {
  protected readonly concurrency = 20;

  constructor(private readonly summaries: Summaries) {
    super();
  }

  process({ data: { userId, sessionId, through } }: Job<SummaryJob>): Promise<void> {
    return this.summaries.extend(userId, sessionId, through, this.closing);
  }
}
