import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { cleanJson, unlessAborted } from '#core';
import { isOutage } from '#database';
import type { Piece } from '#llm';
import { callsOf, statusOfWaits } from '../calls.js';
import { Announcer } from '../live/announcer.js';
import type { LiveFeed } from '../live/live-feed.js';
import type { RunQueue } from '../run-queue.js';
import { type Ending, endingStatus, type NewStep, type RunStatus, type Step } from '../step.types.js';
import type { Claim, Claims } from './claims.js';
import { type Append, isProgress, type JournalWriter, numberSteps } from './journal-writer.js';

const RETRY_MS = 200;
const MERGE_DELTAS_MS = 15;
/** Each write brings back the size of the inbox. For this long after one, a read could show nothing that a client can tell from it. */
const INBOX_KNOWN_MS = 5;

/** The run was cancelled, deleted or taken over. Its worker stops and writes nothing more. */
export class RunLost extends Error {}

export interface JournalServices {
  claims: Claims;
  writer: JournalWriter;
  feed: LiveFeed;
  queue: RunQueue;
  leaseMs: number;
}

/** The journal of a run in this worker's hands. Commits and deltas leave in the order in which they were made. */
export class OwnedRun {
  /** Whether this worker has stored anything that moves the run on. */
  hasProgressed = false;

  private readonly work = new AbortController();
  private readonly announcer: Announcer;
  private unsent: Step[] = [];
  private storedCount: number;
  /** The steps of a commit that has not begun, which a later one can still join. */
  private joinable?: Step[];
  private lastInLine: Promise<void> = Promise.resolve();
  private deltaTimer?: NodeJS.Timeout;
  private renewedAt: number;
  private isLost = false;
  private inbox: { size: number; knownAt: number };

  /** `claimedAt` is `performance.now()` from before the claim was sent, so this clock's lease ends first. */
  constructor(
    readonly claim: Claim,
    /** Stored steps, and after them those that are on their way. */
    readonly steps: Step[],
    private readonly claimedAt: number,
    private readonly services: JournalServices,
  ) {
    // Each running call listens.
    setMaxListeners(0, this.work.signal);
    this.renewedAt = claimedAt;
    this.storedCount = claim.step_count;
    this.inbox = { size: claim.joined, knownAt: performance.now() };
    this.announcer = new Announcer(claim.id, claim.step_count, services.feed);
  }

  /** Aborts when work on the run must stop. */
  get signal(): AbortSignal {
    return this.work.signal;
  }

  get activeMs(): number {
    return Math.round(this.claim.active_ms + performance.now() - this.claimedAt);
  }

  get leaseLeftMs(): number {
    return this.renewedAt + this.services.leaseMs - performance.now();
  }

  /** Those that were recorded, and are not known to be stored. */
  get unstoredSteps(): Step[] {
    return this.steps.slice(this.storedCount);
  }

  noteRenewal(sentAt: number): void {
    this.renewedAt = Math.max(this.renewedAt, sentAt);
  }

  abort(reason: Error): void {
    this.isLost ||= reason instanceof RunLost;
    this.work.abort(reason);
  }

  /** Adds steps, which the next `commit` stores together. */
  record(...steps: NewStep[]): void {
    const numbered = numberSteps(cleanJson(steps, Infinity), this.steps.length);
    this.steps.push(...numbered);
    this.unsent.push(...numbered);
  }

  /** Resolves when all that was recorded is stored and announced. It need not be awaited: the next one fails too. */
  commit(): Promise<void> {
    this.sendDeltas();
    const steps = this.unsent.splice(0);
    if (this.joinable) this.joinable.push(...steps);
    else if (steps.length) {
      this.joinable = steps;
      this.enqueue(() => this.store(steps));
    }
    return this.lastInLine;
  }

  /** Stores the ending with all before it. It is taken back, and this gives false, if it answers too few messages. */
  async end(ending: Ending): Promise<boolean> {
    this.record(ending);
    const { length } = this.steps;
    await this.commit();
    return this.steps.length === length;
  }

  /** The messages that have joined the run, and are no step yet. */
  async unread(): Promise<string[]> {
    const { claim, inbox, readCount } = this;
    const isKnown = inbox.size <= readCount && performance.now() - inbox.knownAt < INBOX_KNOWN_MS;
    if (isKnown || claim.root_session_id) return [];
    return this.read(() => this.services.claims.inboxAfter(claim.id, readCount));
  }

  /** Stores what was recorded, and leaves the run with no worker until its waits have ended. */
  park(): Promise<void> {
    this.sendDeltas();
    this.joinable = undefined;
    const steps = this.unsent.splice(0);
    const status = statusOfWaits(callsOf(this.steps));
    this.enqueue(() => this.store(steps, status));
    return this.lastInLine;
  }

  /** Streams a piece of the reply that follows the committed steps. */
  stream(iteration: number, piece: Piece): void {
    this.announcer.add(iteration, piece);
    this.sendDeltasSoon();
  }

  /** Streams what a running tool says of its work. */
  progress(callId: string, text: string): void {
    this.announcer.addProgress(callId, text);
    this.sendDeltasSoon();
  }

  /** Lets models see the run's message from now on. */
  async admit(): Promise<void> {
    await this.outlastOutage(() => this.services.claims.admit(this.claim));
  }

  /** Throws RunLost unless the run is ours for some time yet. It asks the database only if the lease ran low. */
  async confirmLease(): Promise<void> {
    while (!this.isLost && this.leaseLeftMs < this.services.leaseMs / 4) {
      const sentAt = performance.now();
      const { claims } = this.services;
      if ((await this.outlastOutage(() => claims.renew([this.claim]))).size) this.noteRenewal(sentAt);
      else if (!(await this.outlastOutage(() => claims.stillHeld([this.claim]))).size) this.abort(new RunLost());
    }
    if (this.isLost) throw new RunLost();
  }

  /** Stores what is left, and lets another worker take the run at once. */
  async handOver(): Promise<void> {
    await this.commit();
    await this.services.claims.release(this.claim);
    this.services.queue.wake(this.claim.id);
  }

  /** Repeats a read until PostgreSQL answers it, or `signal` aborts. */
  read<T>(query: () => Promise<T>, signal: AbortSignal = this.signal): Promise<T> {
    const attempt = (): Promise<T> => {
      signal.throwIfAborted();
      return query();
    };
    return unlessAborted(this.outlastOutage(attempt), signal);
  }

  /** Repeats a statement until PostgreSQL is back, or the run is known to be lost. */
  private async outlastOutage<T>(statement: (isRepeat: boolean) => Promise<T>): Promise<T> {
    for (let isRepeat = false; !this.isLost; isRepeat = true) {
      try {
        return await statement(isRepeat);
      } catch (error) {
        if (!isOutage(error)) throw error;
        await sleep(RETRY_MS);
      }
    }
    throw new RunLost();
  }

  private get readCount(): number {
    return this.steps.reduce((count, { step_type }) => count + Number(step_type === 'user_message'), 0);
  }

  private sendDeltasSoon(): void {
    this.deltaTimer ??= setTimeout(() => this.sendDeltas(), MERGE_DELTAS_MS);
  }

  private sendDeltas(): void {
    if (!this.deltaTimer) return;
    clearTimeout(this.deltaTimer);
    this.deltaTimer = undefined;
    // A step that is recorded after these deltas must not leave before them, by joining an earlier commit.
    this.joinable = undefined;
    const deltas = this.announcer.take();
    this.enqueue(() => this.announcer.sendDeltas(deltas));
  }

  private enqueue(task: () => Promise<void> | void): void {
    this.lastInLine = this.lastInLine.then(task);
    this.lastInLine.catch((error: unknown) => this.abort(error as Error));
  }

  private async store(steps: Step[], parkedAs?: RunStatus): Promise<void> {
    if (this.joinable === steps) this.joinable = undefined;
    const { writer } = this.services;
    const status = parkedAs ?? endingStatus(steps.at(-1)?.step_type ?? '') ?? 'running';
    const append: Append = {
      run: this.claim,
      fence: this.claim.fence,
      stepCount: this.storedCount,
      steps,
      status,
      read: status === 'completed' || status === 'needs_input' ? this.readCount : undefined,
      activeMs: this.activeMs,
      deltas: this.announcer.deltasSinceStep,
    };
    const sentAt = performance.now();
    // A repeat can't write twice, since the steps' places are taken. It only has to learn who took them.
    const written = await this.outlastOutage(
      async (isRepeat) => (await writer.append(append)) ?? (isRepeat && (await writer.hasLanded(append))),
    );
    if (!written) return this.storeWithoutEnding(append);
    if (written !== true) this.inbox = { size: written.joined, knownAt: performance.now() };
    this.storedCount += steps.length;
    this.noteRenewal(sentAt);
    this.hasProgressed ||= steps.some(isProgress);
    if (steps.length) this.announcer.sendSteps(steps);
  }

  /** Unless a message has come since the run last looked, an append is refused only because the run is lost. */
  private async storeWithoutEnding({ steps, read }: Append): Promise<void> {
    const unread =
      read === undefined ? [] : await this.outlastOutage(() => this.services.claims.inboxAfter(this.claim.id, read));
    if (!unread.length) throw new RunLost();
    this.steps.pop();
    await this.store(steps.slice(0, -1));
  }
}
