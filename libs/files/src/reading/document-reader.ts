import { type ChildProcess, fork } from 'node:child_process';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { builtFile } from '#config';
import { Semaphore } from '#core';
import { MB } from '../limits.js';
import { Unreadable } from '../unreadable.js';
import type { Document, Job, Outcome, Page, Reading } from './messages.js';

const PROCESSES = 2;
const IDLE_MS = 10_000;
/** A process keeps the memory that a document made it take, so it reads no other after a large one. */
const LARGE_BYTES = MB;

/**
 * Reads documents, and cuts them into passages. The parsers run in processes, since a thread's memory limit does not count the buffers
 * into which a PDF unpacks.
 */
@Injectable()
export class DocumentReader implements OnModuleDestroy {
  private readonly slots = new Semaphore({ inAll: PROCESSES, forOneUser: 1 });
  /** Each with the timer that ends it. */
  private readonly idle = new Map<ChildProcess, NodeJS.Timeout>();
  private isClosed = false;

  read(userId: string, document: Document, signal?: AbortSignal): Promise<Reading> {
    return this.perform(userId, document.name, { read: document }, signal) as Promise<Reading>;
  }

  split(userId: string, name: string, markdown: string, signal?: AbortSignal): Promise<Page> {
    return this.perform(userId, name, { split: markdown }, signal) as Promise<Page>;
  }

  onModuleDestroy(): void {
    this.isClosed = true;
    for (const child of this.idle.keys()) this.end(child);
  }

  private async perform(userId: string, name: string, job: Job, signal?: AbortSignal): Promise<Reading | Page> {
    const outcome = await this.slots.take(userId, () => this.run(job, signal), signal);
    if ('result' in outcome) return outcome.result;
    throw new Unreadable(outcome.cause, outcome.message).toRefusal(name);
  }

  private async run(job: Job, signal?: AbortSignal): Promise<Outcome> {
    const [child = this.start()] = this.idle.keys();
    this.leaveIdle(child);
    const stop = (): void => this.end(child);
    signal?.addEventListener('abort', stop);
    try {
      const outcome = await ask(child, job);
      const { length } = 'read' in job ? job.read.bytes : job.split;
      const isReusable = 'result' in outcome && length < LARGE_BYTES && !this.isClosed;
      if (isReusable) this.idle.set(child, setTimeout(stop, IDLE_MS));
      else stop();
      return outcome;
    } finally {
      signal?.removeEventListener('abort', stop);
    }
  }

  private start(): ChildProcess {
    // It reads strangers' files, so it is given none of our settings.
    const child = fork(builtFile('libs/files/src/reading/reading-process.js'), {
      env: {},
      execArgv: [],
      serialization: 'advanced',
      stdio: 'ignore',
    });
    return child.on('error', () => this.end(child)).on('exit', () => this.leaveIdle(child));
  }

  private end(child: ChildProcess): void {
    this.leaveIdle(child);
    child.kill('SIGKILL');
  }

  private leaveIdle(child: ChildProcess): void {
    clearTimeout(this.idle.get(child));
    this.idle.delete(child);
  }
}

function ask(child: ChildProcess, job: Job): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const onExit = (status: number | null, signal: string | null): void =>
      reject(new Error(`The process that reads documents ended with ${signal ?? status}.`));
    child.once('exit', onExit).once('error', reject);
    child.once('message', (outcome: Outcome) => {
      child.off('exit', onExit).off('error', reject);
      resolve(outcome);
    });
    child.send(job);
  });
}
