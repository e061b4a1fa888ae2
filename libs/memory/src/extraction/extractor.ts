import { readFileSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { estimateTokens, shorten } from '#core';
import { ModelCaller, ModelCatalog } from '#llm';
import type { OutboxRow } from '#platform';
import { Meters } from '#runs';
import { Log } from '#telemetry';
import { type Fact, Memories } from '../memories.js';
import type { MemoryRecord } from '../memory.entity.js';
import { MemorySearch } from '../memory-search.js';
import { agentAsReader, type MemoryReader } from '../reader.js';
import { factsIn, letterOf } from './reply.js';
import { type UnreadMessage, UnreadMessages } from './unread-messages.js';

const INSTRUCTIONS = readFileSync(new URL('./prompt.md', import.meta.url), 'utf8').trim();
const RELATED_MEMORIES = 20;
const NEWEST_MEMORIES = 20;
/** The input's size, unless the model takes less. */
const MAX_INPUT_TOKENS = 16_000;
const MESSAGE_SHARE = 0.5;
const QUESTION_SHARE = 0.1;
const KNOWN_SHARE = 0.3;
const MESSAGE_OVERHEAD_TOKENS = 15;

/** Turns what users said into memories. */
@Injectable()
export class Extractor {
  constructor(
    private readonly unread: UnreadMessages,
    private readonly memories: Memories,
    private readonly search: MemorySearch,
    private readonly models: ModelCaller,
    private readonly catalog: ModelCatalog,
    private readonly meters: Meters,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  /** Reads the row's message, and those that wait behind it. Their rows go in the commit that stores their facts, so those are stored once. */
  async extract(row: OutboxRow, signal: AbortSignal): Promise<void> {
    const waiting = await this.unread.batchFrom(row);
    const [first] = waiting;
    if (!first?.memory) return;
    const model = this.config.utilityModelOf(first);
    const budget = Math.min(MAX_INPUT_TOKENS, this.catalog.contextTokens({ model }) - estimateTokens(INSTRUCTIONS));
    const batch = takeWithin(waiting, budget);
    const standing = batch.filter(({ is_replaced }) => !is_replaced);
    const facts = standing.length ? await this.propose(standing, model, budget, signal) : [];
    await this.memories.revise(first, facts, (connection) => this.unread.markRead(row, batch, connection));
  }

  private async propose(batch: UnreadMessage[], model: string, budget: number, signal: AbortSignal): Promise<Fact[]> {
    const { user_id, run_id, agent } = batch[0] as UnreadMessage;
    const said = batch.flatMap(({ question, text }) => (question ? [question, text] : text)).join('\n');
    const known = await this.known(agentAsReader(user_id, agent, this.config), said, budget * KNOWN_SHARE);
    const input = JSON.stringify({
      known: known.map(({ content }, index) => ({ number: index + 1, text: content })),
      messages: batch.map(({ created_at, question, text }, index) => ({
        letter: letterOf(index),
        date: created_at.toISOString().slice(0, 10),
        question: question ?? undefined,
        text,
      })),
    });
    const meter = this.meters.ofUser({ user_id, agent });
    const reply = await this.models.complete({ instructions: INSTRUCTIONS, input, model, signal, meter });
    const shown = { memoryIds: known.map(({ id }) => id), runIds: batch.map((message) => message.run_id) };
    const facts = factsIn(reply, shown);
    if (facts) return facts;
    if (batch.length === 1) {
      this.log.warn('An extraction gave an unusable reply, which changes nothing', { run_id });
      return [];
    }
    // One bad reply must not lose the facts of many messages.
    const each: Fact[] = [];
    for (const message of batch) each.push(...(await this.propose([message], model, budget, signal)));
    return each;
  }

  /**
   * The newest are there because a contradiction may share no word with its memory. Each is shown whole or not at
   * all, so that none is replaced on the strength of a part.
   */
  private async known(reader: MemoryReader, said: string, tokens: number): Promise<MemoryRecord[]> {
    const [related, newest] = await Promise.all([
      this.search.search(reader, said, RELATED_MEMORIES),
      this.memories.list(reader, { limit: NEWEST_MEMORIES }),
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

/** The first message, cut if it must be, and as many more as fit beside it. */
function takeWithin(messages: UnreadMessage[], budget: number): UnreadMessage[] {
  const taken: UnreadMessage[] = [];
  let room = budget * (MESSAGE_SHARE + QUESTION_SHARE);
  for (const message of messages) {
    const text = shorten(message.text, budget * MESSAGE_SHARE);
    const question = message.question && shorten(message.question, budget * QUESTION_SHARE);
    room -= estimateTokens(text + (question ?? '')) + MESSAGE_OVERHEAD_TOKENS;
    if (room < 0 && taken.length) break;
    taken.push({ ...message, text, question });
  }
  return taken;
}
