import { type ChildProcess, fork } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { builtFile } from '#config';
import { Semaphore } from '#core';

export interface Limits {
  seconds: number;
  /** Of the whole process, since a thread's own limit leaves out its buffers. */
  memoryMb: number;
}

export type Answer<Result> = { result: Result } | { exceeded: 'time' | 'memory' };

export interface Work<Job, Result> extends Limits {
  /** A built file, whose default export does one job and never throws. */
  module: string;
  processes: number;
  idleSeconds: number;
  /** Whether a process may take another job after this one. */
  isReusable?(job: Job, result: Result): boolean;
}

interface Slot {
  lastUserId?: string;
  child?: ChildProcess;
  idleTimer?: NodeJS.Timeout;
}

/** Work on strangers' input, which could take for ever. It runs in processes, of which a user has one at a time. */
export class KillableWork<Job extends object, Result> {
  private readonly semaphore: Semaphore;
  /** The latest last, so that the others start only when several users work at once. */
  private readonly free: Slot[];
  private readonly lastSlots = new WeakMap<object, Slot>();
  private isClosed = false;

  constructor(private readonly work: Work<Job, Result>) {
    this.semaphore = new Semaphore({ inAll: work.processes, forOneUser: 1 });
    this.free = Array.from({ length: work.processes }, () => ({}));
  }

  /** If `signal` aborts, the job is dropped and throws its reason. Jobs of one `series` get one process, whenever that is free. */
  run(userId: string, job: Job, signal?: AbortSignal, series?: object): Promise<Answer<Result>> {
    const inFreeSlot = (): Promise<Answer<Result>> => {
      const slot = this.takeSlot(userId, series && this.lastSlots.get(series));
      if (series) this.lastSlots.set(series, slot);
      return this.runIn(slot, job, signal).finally(() => this.free.push(slot));
    };
    return this.semaphore.take(userId, inFreeSlot, signal);
  }

  close(): void {
    this.isClosed = true;
    for (const slot of this.free) kill(slot);
  }

  /** The user's own if it is free, and else the latest. So one whose jobs kill processes also waits for their restarts. */
  private takeSlot(userId: string, wanted?: Slot): Slot {
    const [slot] = this.free.splice(
      wanted && this.free.includes(wanted)
        ? this.free.indexOf(wanted)
        : this.free.findLastIndex(({ lastUserId }) => lastUserId === userId),
      1,
    ) as [Slot];
    slot.lastUserId = userId;
    return slot;
  }

  private async runIn(slot: Slot, job: Job, signal?: AbortSignal): Promise<Answer<Result>> {
    signal?.throwIfAborted();
    clearTimeout(slot.idleTimer);
    const child = slot.child?.connected ? slot.child : (slot.child = this.start());
    const stop = (): void => kill(slot);
    signal?.addEventListener('abort', stop);
    try {
      const answer = await ask<Result>(child, job);
      const isReusable = 'result' in answer && (this.work.isReusable?.(job, answer.result) ?? true);
      if (isReusable && !this.isClosed) slot.idleTimer = setTimeout(stop, this.work.idleSeconds * 1000);
      else stop();
      return answer;
    } catch (error) {
      stop();
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener('abort', stop);
    }
  }

  private start(): ChildProcess {
    const { seconds, memoryMb } = this.work;
    const setup = JSON.stringify({ module: pathToFileURL(builtFile(this.work.module)), seconds, memoryMb });
    // It is given none of our settings.
    const child = fork(builtFile('libs/platform/src/killable/supervisor.js'), [setup], {
      env: { TZ: 'UTC' },
      execArgv: [],
      serialization: 'advanced',
      stdio: 'ignore',
    });
    // During a job, `ask` reports it.
    return child.on('error', () => undefined);
  }
}

function kill(slot: Slot): void {
  clearTimeout(slot.idleTimer);
  slot.child?.kill('SIGKILL');
  slot.child = undefined;
}

function ask<Result>(child: ChildProcess, job: object): Promise<Answer<Result>> {
  return new Promise((resolve, reject) => {
    const onExit = (status: number | null, signal: string | null): void =>
      reject(new Error(`A process for killable work ended with ${signal ?? status}.`));
    child.once('exit', onExit).once('error', reject);
    child.once('message', (answer: Answer<Result>) => {
      child.off('exit', onExit).off('error', reject);
      resolve(answer);
    });
    child.send(job);
  });
}
