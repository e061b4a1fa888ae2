import { Injectable } from '@nestjs/common';
import { Channels } from '#platform';
import { endingStatus, type Step } from '../step.types.js';
import { DeltaLog } from './delta-log.js';
import { type Frame, type Position, stepFrame } from './frame.js';

/** Frames that are already kept. `after` is where their sender was, so that a reader can tell if it missed any. */
export interface Announcement {
  after?: Position;
  frames: Frame[];
}

export const channelOf = (runId: string): string => `run:${runId}:live`;

/** Tells a run's readers, in every API process, what is new. It never fails and never makes a run wait. */
@Injectable()
export class LiveFeed {
  constructor(
    private readonly channels: Channels,
    private readonly deltas: DeltaLog,
  ) {}

  announceSteps(runId: string, steps: Step[], after?: Position): void {
    this.publish(runId, { after, frames: steps.map(stepFrame) });
    if (steps.some(({ step_type }) => endingStatus(step_type))) this.deltas.retire(runId);
  }

  announceDeltas(runId: string, frames: Frame[], after: Position): void {
    // Both leave on one connection, in this order, so a delta is kept before it is heard of.
    this.deltas.append(runId, frames);
    this.publish(runId, { after, frames });
  }

  private publish(runId: string, announcement: Announcement): void {
    this.channels.publish(channelOf(runId), JSON.stringify(announcement));
  }
}
