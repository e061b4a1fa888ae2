import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { MAX_MEMORY_LENGTH, Memories, MemorySearch } from '#memory';
import { Tool } from '../tool.decorator.js';
import type { ToolContext } from '../tool.types.js';

const RESULTS = 5;
const text = z.string().trim().min(1).max(MAX_MEMORY_LENGTH);

@Injectable()
export class MemoryTools {
  constructor(
    private readonly memories: Memories,
    private readonly memorySearch: MemorySearch,
  ) {}

  @Tool({
    name: 'remember_fact',
    description: "Keep a fact in the user's long-term memory, for later sessions.",
    parameters: z.object({ fact: text.describe('One sentence that makes sense on its own.') }),
    // The same text is one memory, however often it is stored.
    idempotent: true,
  })
  async remember({ fact }: { fact: string }, { userId, runId }: ToolContext): Promise<string> {
    await this.memories.add(userId, fact, runId);
    return 'Remembered.';
  }

  @Tool({
    name: 'search_memory',
    description: "Search the user's long-term memory.",
    parameters: z.object({ query: text }),
    idempotent: true,
  })
  async search({ query }: { query: string }, { userId, signal }: ToolContext): Promise<string> {
    const found = await this.memorySearch.search(userId, query, RESULTS, signal);
    return found.map(({ content }) => `- ${content}`).join('\n') || 'No memory matches.';
  }
}
