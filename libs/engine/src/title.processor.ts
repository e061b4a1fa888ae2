import { Processor } from '@nestjs/bullmq';
import type { Job } from 'bullmq';
import { PROCESSOR_OPTIONS, QueueProcessor } from '#platform';
import { Titles } from '#sessions';

export const TITLE_QUEUE = 'titles';

export interface TitleJob {
  userId: string;
  sessionId: string;
}

/** A job that fails or is lost is asked for again by the session's next run. */
@Processor(TITLE_QUEUE, PROCESSOR_OPTIONS)
export class TitleProcessor extends QueueProcessor {
  protected readonly concurrency = 20;

  constructor(private readonly titles: Titles) {
    super();
  }

  process({ data: { userId, sessionId } }: Job<TitleJob>): Promise<void> {
    return this.titles.give(userId, sessionId, this.closing);
  }
}
