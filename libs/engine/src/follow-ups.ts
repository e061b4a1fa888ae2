import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import { type JobsOptions, Queue } from 'bullmq';
import { JobSender } from '#platform';
import { endingStatus, type OwnedRun } from '#runs';
import { RecentTurns, Summaries, type TurnWindow } from '#sessions';
import { TITLE_QUEUE, type TitleJob } from './title.processor.js';

/** What is set going once a run has ended or parked. If it is lost, the next run asks again, so it needs no outbox. */
@Injectable()
export class FollowUps {
  private readonly giveTitle: (job: TitleJob, options: JobsOptions) => void;

  constructor(
    @InjectQueue(TITLE_QUEUE) titles: Queue,
    sender: JobSender,
    private readonly recentTurns: RecentTurns,
    private readonly summaries: Summaries,
  ) {
    this.giveTitle = sender.to<TitleJob>(titles);
  }

  afterRun({ claim, steps }: OwnedRun, window: TurnWindow): void {
    const { user_id: userId, session_id: sessionId } = claim;
    if (claim.needs_title) this.giveTitle({ userId, sessionId }, { jobId: sessionId });
    // An inner session has no next turn.
    if (!endingStatus(steps.at(-1)?.step_type ?? '') || claim.root_session_id) return;
    const { id, turn, user_message, is_answer, began_at } = claim;
    const { outcome, attachments, output_schema } = claim.options;
    const ended = { id, turn, user_message, is_answer, began_at, outcome, attachments, output_schema, steps };
    void this.recentTurns.save(claim, window, ended);
    if (claim.summary_turn < claim.cut_turn) void this.summaries.catchUp(claim);
  }
}
