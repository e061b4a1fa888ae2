import { readFileSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { Database } from '#database';
import { ModelCaller } from '#llm';
import { Outbox, type OutboxRow } from '#outbox';
import { Log } from '#telemetry';
import { estimateTokens, shorten } from '#text';
import { Memories, type Revision } from '../memories.js';
import type { MemoryRecord } from '../memory.entity.js';
import { MemorySearch } from '../memory-search.js';
import { expireDeletions } from './deleted-memories.js';
import { revisionOf } from './reply.js';

const INSTRUCTIONS = readFileSync(new URL('./prompt.md', import.meta.url), 'utf8').trim();
const RELATED_MEMORIES = 20;
const NEWEST_MEMORIES = 20;
/** The input's size, unless `CONTEXT_TOKENS` is smaller. */
const MAX_INPUT_TOKENS = 16_000;

const READ_RUN = `
  SELECT runs.id AS run_id, runs.user_id, sessions.memory, user_message, runs.created_at, (
    SELECT ending FROM runs AS asked WHERE runs.is_answer AND asked.session_id = runs.session_id AND asked.turn = runs.turn - 1
  ) AS previous_ending
  FROM runs JOIN sessions ON sessions.id = session_id WHERE runs.id = $1`;

interface Extraction {
  run_id: string;
  user_id: string;
  /** The session's setting, as it is now. */
  memory: boolean;
  user_message: string;
  created_at: Date;
  /** The step that ended the turn before, if the message answers it. */
  previous_ending: { payload: { question?: string } } | null;
}

/** Turns what users said into memories. */
@Injectable()
export class Extractor {
  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly memories: Memories,
    private readonly search: MemorySearch,
    private readonly models: ModelCaller,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  /** Reads the message of the row's run. The row goes in the commit that stores its facts, so they are stored once. */
  async extract(row: OutboxRow, signal: AbortSignal): Promise<void> {
    const [extraction] = await this.database.query<Extraction>(READ_RUN, [row.run_id]);
    if (!extraction?.memory) return;
    const revision = await this.propose(extraction, signal);
    if (!revision?.add.length) return;
    await this.memories.revise(extraction.user_id, row.run_id, revision, (connection) =>
      this.outbox.remove(row, connection),
    );
  }

  /** Drops the notes of deletions that no message can bring back any more. */
  expireDeletions(): Promise<void> {
    return expireDeletions(this.database);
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
