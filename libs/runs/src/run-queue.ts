import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import { Queue } from 'bullmq';
import { Channels, JobSender } from '#platform';
import type { Claim } from './journal/claims.js';

export const RUN_QUEUE = 'runs';
const CANCEL_CHANNEL = 'runs:cancelled';

export interface RunJob {
  runId: string;
}

/** A worker in this process, which needs no job. */
export interface LocalWorker {
  /** Whether it would take this run now. */
  isFreeFor(runId: string): boolean;
  /** Claims the run and drives it. It first waits for the `claim` that the run's insert may give. */
  take(runId: string, claim?: Promise<Claim | undefined>): void;
}

/** Tells workers what has already been stored. The sweep and the lease make up for whatever is lost. */
@Injectable()
export class RunQueue {
  private local?: LocalWorker;

  private readonly send: (job: RunJob) => void;

  constructor(
    @InjectQueue(RUN_QUEUE) queue: Queue,
    sender: JobSender,
    private readonly channels: Channels,
  ) {
    this.send = sender.to<RunJob>(queue);
  }

  register(worker: LocalWorker): void {
    this.local = worker;
  }

  freeWorkerFor(runId: string): LocalWorker | undefined {
    return this.local?.isFreeFor(runId) ? this.local : undefined;
  }

  wake(runId: string): void {
    const worker = this.freeWorkerFor(runId);
    if (worker) worker.take(runId);
    else this.send({ runId });
  }

  signalCancel(runId: string): void {
    this.channels.publish(CANCEL_CHANNEL, runId);
  }

  onCancel(listener: (runId: string) => void): Promise<void> {
    return this.channels.subscribe(CANCEL_CHANNEL, listener);
  }
}
