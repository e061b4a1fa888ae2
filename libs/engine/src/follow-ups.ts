import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import { type JobsOptions, Queue } from 'bullmq';
import { Config } from '#config';
import { JobSender } from '#queue';
import { endingStatus, type OwnedRun } from '#runs';
import { RecentTurns, type TurnWindow } from '#sessions';
import { ExtractionQueue } from './memory/extraction.queue.js';
import { SUMMARY_QUEUE, type SummaryJob } from './summary.processor.js';
import { TITLE_QUEUE, type TitleJob } from './title.processor.js';

/** What is set going once a run has ended or parked. None of it is waited for, and none of it can fail the run. */
@Injectable()
export class FollowUps {
  private readonly summarise: (job: SummaryJob, options: JobsOptions) => void;
  private readonly giveTitle: (job: TitleJob, options: JobsOptions) => void;

  constructor(
    @InjectQueue(TITLE_QUEUE) titles: Queue,
    @InjectQueue(SUMMARY_QUEUE) summaries: Queue,
    sender: JobSender,
    private readonly recentTurns: RecentTurns,
    private readonly extraction: ExtractionQueue,
    private readonly config: Config,
  ) {
    this.summarise = sender.to<SummaryJob>(summaries);
    this.giveTitle = sender.to<TitleJob>(titles);
  }

  /** `firstTurn` is the earliest turn that still fitted in the run's requests. */
  afterRun({ claim, steps }: OwnedRun, window: TurnWindow, firstTurn: number): void {
    const { user_id: userId, session_id: sessionId } = claim;
    if (claim.needs_title) this.giveTitle({ userId, sessionId }, { jobId: sessionId });
    const status = endingStatus(steps.at(-1)?.step_type ?? '');
    if (!status) return;
    void this.recentTurns.save(sessionId, window, claim, steps);
    if (claim.spec.memory && status !== 'failed') this.extraction.afterRun(claim);
    if (firstTurn - 1 > claim.summary_turn && !this.config.isOffline) {
      this.summarise({ userId, sessionId, through: firstTurn - 1 }, { jobId: `${sessionId}-${firstTurn}` });
    }
  }
}
