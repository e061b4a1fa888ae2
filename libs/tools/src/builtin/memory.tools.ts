import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Config } from '#config';
import { agentAsReader, MAX_MEMORY_LENGTH, Memories, MemorySearch } from '#memory';
import { Tool } from '../tool.decorator.js';
import type { ToolContext } from '../tool.types.js';

const RESULTS = 5;
const text = z.string().trim().min(1).max(MAX_MEMORY_LENGTH);

@Injectable()
export class MemoryTools {
  constructor(
    private readonly memories: Memories,
    private readonly memorySearch: MemorySearch,
    private readonly config: Config,
  ) {}

  @Tool({
    name: 'remember_fact',
    description: "Keep a fact in the user's long-term memory, for later sessions.",
    parameters: z.object({ fact: text.describe('One sentence that makes sense on its own.') }),
    // The same text is one memory, however often it is stored.
    idempotent: true,
  })
  async remember({ fact }: { fact: string }, { userId, runId, agent }: ToolContext): Promise<string> {
    await this.memories.add(userId, fact, { runId, agent });
    return 'Remembered.';
  }

  @Tool({
    name: 'search_memory',
    description: "Search the user's long-term memory.",
    parameters: z.object({ query: text }),
    idempotent: true,
  })
  async search({ query }: { query: string }, { userId, agent, signal }: ToolContext): Promise<string> {
    const found = await this.memorySearch.search(agentAsReader(userId, agent, this.config), query, RESULTS, signal);
    return found.map(({ content }) => `- ${content}`).join('\n') || 'No memory matches.';
  }
}
