import { z } from 'zod';
import { StartError } from '#core';
import type { Verdict } from '../judge.js';
import type { Sample, Selection, ToolUse } from '../sample.types.js';
import type { LangfuseClient } from './langfuse.client.js';

const PAGE_SIZE = '100';
const TOOL_SPAN = /^execute_tool /;

const text = z
  .unknown()
  .optional()
  .transform((value) => (typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value)));
const observationSchema = z.object({
  traceId: z.string(),
  name: text,
  level: text,
  startTime: text,
  input: text,
  output: text,
});
const pageSchema = z.object({
  data: z.array(observationSchema),
  meta: z.object({ cursor: z.string().nullish() }).nullish(),
});

type Observation = z.output<typeof observationSchema>;

export class LangfuseTraces {
  constructor(private readonly client: LangfuseClient) {}

  /** The latest traces that ended with a reply. One with several roots is taken once. */
  async recent({ since, limit }: Selection, signal: AbortSignal): Promise<Sample[]> {
    const samples = new Map<string, Sample>();
    const roots = this.observations({ isRootObservation: 'true', fromStartTime: since.toISOString() }, signal);
    for await (const { traceId, level, startTime, input, output } of roots) {
      if (!input || !output || level === 'ERROR' || samples.has(traceId)) continue;
      const tool_calls = await this.toolCalls(traceId, signal);
      samples.set(traceId, { id: traceId, evidence: { time: startTime, message: input, tool_calls, reply: output } });
      if (samples.size === limit) break;
    }
    return [...samples.values()];
  }

  saveScore(traceId: string, name: string, { score, reason }: Verdict, signal: AbortSignal): Promise<void> {
    return this.client.post('/scores', { traceId, name, value: score, comment: reason }, signal);
  }

  private async toolCalls(traceId: string, signal: AbortSignal): Promise<ToolUse[]> {
    const spans: Observation[] = [];
    for await (const span of this.observations({ traceId, type: 'TOOL' }, signal)) spans.push(span);
    return spans
      .sort((a, b) => a.startTime.localeCompare(b.startTime))
      .map(({ name, input, output, level }) => ({
        name: name.replace(TOOL_SPAN, ''),
        arguments: input,
        result: output,
        failed: level === 'ERROR',
      }));
  }

  private async *observations(filter: Record<string, string>, signal: AbortSignal): AsyncGenerator<Observation> {
    const query: Record<string, string> = { ...filter, fields: 'core,basic,io', limit: PAGE_SIZE };
    for (const followed = new Set<string>(); ;) {
      const page = pageSchema.safeParse(await this.client.get('/v2/observations', query, signal)).data;
      if (!page)
        throw new StartError(
          'Langfuse did not answer with a list of observations. Check LANGFUSE_BASE_URL or LANGFUSE_HOST.',
        );
      yield* page.data;
      const cursor = page.meta?.cursor;
      if (!cursor) return;
      if (followed.has(cursor)) throw new StartError('Langfuse gave the same page twice.');
      followed.add((query.cursor = cursor));
    }
  }
}
