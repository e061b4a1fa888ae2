import { Injectable, type OnModuleInit } from '@nestjs/common';
import { WebhookSender } from '#automation';
import { Config } from '#config';
import { ignoreRefusal } from '#core';
import { Extractor } from '#memory';
import { OutboxDrain, type Topic } from '#platform';
import { InnerRuns, type KeptResult, LeftInInbox, RunControl, RunReader, TOPICS } from '#runs';
import { KeptResults } from './functions/kept-results.js';

const EXTRACTION_TRIES = 4;
const EXTRACTION_RETRY_SECONDS = 30;
/** What an extraction may take beyond its call to the model. */
const EXTRACTION_MARGIN_SECONDS = 30;
const LONGEST_RETRY_SECONDS = 60;
const RESULTS_AT_ONCE = 200;

/** What a worker does with each topic of the outbox. */
@Injectable()
export class Topics implements OnModuleInit {
  constructor(
    private readonly drain: OutboxDrain,
    private readonly innerRuns: InnerRuns,
    private readonly keptResults: KeptResults,
    private readonly leftInInbox: LeftInInbox,
    private readonly control: RunControl,
    private readonly reader: RunReader,
    private readonly extractor: Extractor,
    private readonly webhooks: WebhookSender,
    private readonly config: Config,
  ) {}

  onModuleInit(): void {
    this.addRunWork(TOPICS.childEnded, ({ run_id }) => this.innerRuns.answerParent(run_id));
    this.addRunWork(TOPICS.backgroundEnded, (row) => this.innerRuns.report(row));
    this.addRunWork(TOPICS.unread, (row) => this.leftInInbox.resubmit(row));
    this.addRunWork<KeptResult>(
      TOPICS.earlyResult,
      ({ run_id, payload }, signal) => this.keptResults.store(run_id, payload, signal),
      this.mayAskFunctions(),
    );
    this.addRunWork<{ child: string }>(TOPICS.orphan, async ({ run_id, payload }) =>
      this.control.cancelAll((await this.reader.get(run_id)).user_id, [payload.child]),
    );
    if (this.config.extractsMemories) this.drain.register(this.extraction());
    for (const topic of this.webhooks.topics()) this.drain.register(topic);
  }

  /** Work that a run waits for is never given up. It is over if its run has ended or is gone. */
  private addRunWork<Payload extends object>(
    name: string,
    handle: Topic<Payload>['handle'],
    terms: Partial<Topic> = {},
  ): void {
    this.drain.register<Payload>({
      name,
      task: 'Passing an outcome on to a run',
      slots: 10,
      leaseSeconds: this.config.env.RUN_LEASE,
      handle: (row, signal) => handle(row, signal).catch(ignoreRefusal),
      retryAfter: (tries) => Math.min(tries, LONGEST_RETRY_SECONDS),
      ...terms,
    });
  }

  /** The team's function may be slow, and must then neither lose its row nor hold up others. */
  private mayAskFunctions(): Partial<Topic> {
    const { agents, env } = this.config;
    const isAsked = [...agents.values()].some(({ code }) => code.result);
    return isAsked ? { slots: RESULTS_AT_ONCE, leaseSeconds: env.RUN_LEASE + env.TOOL_TIMEOUT } : {};
  }

  private extraction(): Topic {
    return {
      name: TOPICS.extraction,
      task: 'Extracting memories',
      slots: 20,
      leaseSeconds: this.config.env.LLM_TOTAL_TIMEOUT + EXTRACTION_MARGIN_SECONDS,
      // Tries run over only when workers died in them.
      handle: async (row, signal) => (row.tries <= EXTRACTION_TRIES ? this.extractor.extract(row, signal) : undefined),
      retryAfter: (tries) => (tries < EXTRACTION_TRIES ? EXTRACTION_RETRY_SECONDS * tries ** 2 : undefined),
    };
  }
}
