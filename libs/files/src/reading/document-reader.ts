import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { KillableWork } from '#platform';
import { MB, READING_MEMORY_MB, READING_SECONDS } from '../limits.js';
import { Unreadable } from '../unreadable.js';
import type { Document, Job, Outcome, Page, Reading } from './messages.js';

const EXCESSES = {
  memory: `it unpacks to over ${READING_MEMORY_MB} MB`,
  time: `reading it takes over ${READING_SECONDS} s`,
};

/** Reads documents, and cuts them into passages. */
@Injectable()
export class DocumentReader implements OnModuleDestroy {
  private readonly work = new KillableWork<Job, Outcome>({
    module: 'libs/files/src/reading/reading-work.js',
    seconds: READING_SECONDS,
    memoryMb: READING_MEMORY_MB,
    processes: 2,
    idleSeconds: 10,
    // A process keeps the memory that a large document made it take.
    isReusable: (job, outcome) => 'result' in outcome && ('read' in job ? job.read.bytes : job.split).length < MB,
  });

  read(userId: string, document: Document, signal?: AbortSignal): Promise<Reading> {
    return this.perform(userId, document.name, { read: document }, signal) as Promise<Reading>;
  }

  split(userId: string, name: string, markdown: string, signal?: AbortSignal): Promise<Page> {
    return this.perform(userId, name, { split: markdown }, signal) as Promise<Page>;
  }

  onModuleDestroy(): void {
    this.work.close();
  }

  private async perform(userId: string, name: string, job: Job, signal?: AbortSignal): Promise<Reading | Page> {
    const answer = await this.work.run(userId, job, signal);
    if ('exceeded' in answer) throw Unreadable.tooLarge(EXCESSES[answer.exceeded]).toRefusal(name);
    const outcome = answer.result;
    if ('result' in outcome) return outcome.result;
    throw new Unreadable(outcome.cause, outcome.message).toRefusal(name);
  }
}
