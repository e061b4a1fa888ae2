import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import { type JobsOptions, Queue } from 'bullmq';
import { Config } from '#config';
import { JobSender } from '#queue';
import { endingStatus, type OwnedRun } from '#runs';
import { RecentTurns, type TurnWindow } from '#sessions';
import { SUMMARY_QUEUE, type SummaryJob } from './summary.processor.js';
import { TITLE_QUEUE, type TitleJob } from './title.processor.js';

/** What is set going once a run has ended or parked. If it is lost, the next run asks again, so it needs no outbox. */
@Injectable()
export class FollowUps {
  private readonly summarise: (job: SummaryJob, options: JobsOptions) => void;
  private readonly giveTitle: (job: TitleJob, options: JobsOptions) => void;

  constructor(
    @InjectQueue(TITLE_QUEUE) titles: Queue,
    @InjectQueue(SUMMARY_QUEUE) summaries: Queue,
    sender: JobSender,
    private readonly recentTurns: RecentTurns,
    private readonly config: Config,
  ) {
    this.summarise = sender.to<SummaryJob>(summaries);
    this.giveTitle = sender.to<TitleJob>(titles);
  }

  /** `firstTurn` is the earliest turn that still fitted in the run's requests. */
  afterRun({ claim, steps }: OwnedRun, window: TurnWindow, firstTurn: number): void {
    const { user_id: userId, session_id: sessionId } = claim;
    if (claim.needs_title) this.giveTitle({ userId, sessionId }, { jobId: sessionId });
    // An inner session has no next turn.
    if (!endingStatus(steps.at(-1)?.step_type ?? '') || claim.root_session_id) return;
    const { outcome, attachments } = claim.options;
    void this.recentTurns.save(claim, window, { ...claim, outcome, attachments }, steps);
    if (firstTurn - 1 > claim.summary_turn && !this.config.isOffline) {
      this.summarise({ userId, sessionId, through: firstTurn - 1 }, { jobId: `${sessionId}-${firstTurn}` });
    }
  }
}
