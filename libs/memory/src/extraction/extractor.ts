import { readFileSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { ModelCaller } from '#llm';
import { Log } from '#telemetry';
import { estimateTokens, shorten } from '#text';
import { Memories, type Revision } from '../memories.js';
import type { MemoryRecord } from '../memory.entity.js';
import { MemorySearch } from '../memory-search.js';
import { type Extraction, PendingExtractions } from './pending-extractions.js';
import { revisionOf } from './reply.js';

const INSTRUCTIONS = readFileSync(new URL('./prompt.md', import.meta.url), 'utf8').trim();
const MAX_TRIES = 4;
const RELATED_MEMORIES = 20;
const NEWEST_MEMORIES = 20;
/** The input's size, unless `CONTEXT_TOKENS` is smaller. */
const MAX_INPUT_TOKENS = 16_000;

/** Turns what users said into memories. */
@Injectable()
export class Extractor {
  constructor(
    private readonly pending: PendingExtractions,
    private readonly memories: Memories,
    private readonly search: MemorySearch,
    private readonly models: ModelCaller,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  /** Works through a user's pending runs in order, until one has to wait. */
  async catchUp(userId: string, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const extraction = await this.pending.claimNext(userId);
      if (!extraction) return;
      try {
        await this.extract(extraction, signal);
      } catch (error) {
        if (signal.aborted) return this.pending.handBack(extraction);
        const { run_id, tries } = extraction;
        this.log.warn('Extracting memories failed', { run_id, tries_left: Math.max(0, MAX_TRIES - tries), error });
        await (tries < MAX_TRIES ? this.pending.retryLater(extraction) : this.pending.finish(extraction));
      }
    }
  }

  private async extract(extraction: Extraction, signal: AbortSignal): Promise<void> {
    const { user_id, run_id, memory, tries } = extraction;
    // Tries run over only when workers died in them.
    const revision = memory && tries <= MAX_TRIES ? await this.propose(extraction, signal) : undefined;
    if (!revision?.add.length) await this.pending.finish(extraction);
    else
      await this.memories.revise(user_id, run_id, revision, (connection) =>
        this.pending.finish(extraction, connection),
      );
  }

  private async propose(extraction: Extraction, signal: AbortSignal): Promise<Revision | undefined> {
    const budget = Math.min(MAX_INPUT_TOKENS, this.config.env.CONTEXT_TOKENS - estimateTokens(INSTRUCTIONS));
    const message = shorten(extraction.user_message, budget * 0.5);
    const asked = extraction.previous_ending?.payload.question;
    const question = asked && shorten(asked, budget * 0.1);
    const known = await this.known(extraction.user_id, question ? `${question}\n${message}` : message, budget * 0.3);
    const input = JSON.stringify({
      date: extraction.created_at.toISOString().slice(0, 10),
      known: known.map(({ content }, index) => ({ number: index + 1, text: content })),
      question,
      message,
    });
    const reply = await this.models.complete({ instructions: INSTRUCTIONS, input, signal });
    const revision = revisionOf(
      reply,
      known.map(({ id }) => id),
    );
    if (!revision)
      this.log.warn('An extraction gave an unusable reply, which changes nothing', { run_id: extraction.run_id });
    return revision;
  }

  /**
   * The newest are there because a contradiction may share no word with its memory. Each is shown whole or not at
   * all, so that none is replaced on the strength of a part.
   */
  private async known(userId: string, said: string, tokens: number): Promise<MemoryRecord[]> {
    const [related, newest] = await Promise.all([
      this.search.search(userId, said, RELATED_MEMORIES),
      this.memories.list(userId, { limit: NEWEST_MEMORIES }),
    ]);
    const shown = new Map<string, MemoryRecord>();
    for (const memory of [...related, ...newest.items]) {
      const cost = estimateTokens(JSON.stringify({ number: shown.size, text: memory.content }));
      if (shown.has(memory.id) || cost > tokens) continue;
      shown.set(memory.id, memory);
      tokens -= cost;
    }
    return [...shown.values()];
  }
}
