import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import { type JobsOptions, Queue } from 'bullmq';
import type { Brief } from '#agent';
import { Config } from '#config';
import { JobSender } from '#queue';
import { endingStatus, type OwnedRun } from '#runs';
import { RecentTurns } from '#sessions';
import { ExtractionQueue } from './memory/extraction.queue.js';
import { SUMMARY_QUEUE, type SummaryJob } from './summary.processor.js';

/** What is set going once a run has ended. None of it is waited for, and none of it can fail the run. */
@Injectable()
export class FollowUps {
  private readonly summarise: (job: SummaryJob, options: JobsOptions) => void;

  constructor(
    @InjectQueue(SUMMARY_QUEUE) summaries: Queue,
    sender: JobSender,
    private readonly recentTurns: RecentTurns,
    private readonly extraction: ExtractionQueue,
    private readonly config: Config,
  ) {
    this.summarise = sender.to<SummaryJob>(summaries);
  }

  /** `firstTurn` is the earliest turn that still fitted in the run's requests. */
  afterRun({ claim, steps }: OwnedRun, { history }: Brief, firstTurn: number): void {
    const status = endingStatus(steps.at(-1)?.step_type ?? '');
    if (!status) return;
    const { user_id: userId, session_id: sessionId } = claim;
    void this.recentTurns.save(sessionId, history, claim, steps);
    if (claim.memory && status !== 'failed') this.extraction.afterRun(claim);
    if (firstTurn - 1 > claim.summary_turn && !this.config.isOffline) {
      this.summarise({ userId, sessionId, through: firstTurn - 1 }, { jobId: `${sessionId}-${firstTurn}` });
    }
  }
}
