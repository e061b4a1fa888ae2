import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import { Queue } from 'bullmq';
import { Channels, JobSender } from '#platform';

export const RUN_QUEUE = 'runs';
const CANCEL_CHANNEL = 'runs:cancelled';

export interface RunJob {
  runId: string;
}

/** Tells workers what has already been stored. The sweep and the lease make up for whatever is lost. */
@Injectable()
export class RunQueue {
  /** Set by a worker in this process. It says whether it has taken the run, which then needs no job. */
  takeHere?: (runId: string) => boolean;

  private readonly send: (job: RunJob) => void;

  constructor(
    @InjectQueue(RUN_QUEUE) queue: Queue,
    sender: JobSender,
    private readonly channels: Channels,
  ) {
    this.send = sender.to<RunJob>(queue);
  }

  wake(runId: string): void {
    if (!this.takeHere?.(runId)) this.send({ runId });
  }

  signalCancel(runId: string): void {
    this.channels.publish(CANCEL_CHANNEL, runId);
  }

  onCancel(listener: (runId: string) => void): Promise<void> {
    return this.channels.subscribe(CANCEL_CHANNEL, listener);
  }
}
