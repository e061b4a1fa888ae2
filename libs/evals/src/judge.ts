import { readFileSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Config } from '#config';
import { estimateTokens, parseJson, shorten, withoutFence } from '#core';
import { ModelCaller } from '#llm';
import type { Metric } from './metrics.js';
import type { Evidence } from './sample.types.js';

const RULES = readFileSync(new URL('./prompts/judge.md', import.meta.url), 'utf8').trim();
const MIN_TEXT_TOKENS = 50;
const QUOTED_TOKENS = 80;

const verdictSchema = z.object({ score: z.number().min(0).max(1), reason: z.string().trim().min(1) });

export type Verdict = z.output<typeof verdictSchema>;

@Injectable()
export class Judge {
  constructor(
    private readonly config: Config,
    private readonly models: ModelCaller,
  ) {}

  /** Rejects if the model fails, or gives anything but a verdict. */
  async score(evidence: Evidence, metric: Metric, model: string, signal: AbortSignal): Promise<Verdict> {
    const instructions = `# Metric: ${metric.name}\n\n${metric.prompt}\n\n# Your task\n\n${RULES}`;
    const input = recordOf(evidence, this.config.settingsOf({ model }).contextTokens - estimateTokens(instructions));
    return parseVerdict(this.config.withoutSecrets(await this.models.complete({ instructions, input, model, signal })));
  }
}

/** As JSON, so that no judged text can pose as another field. The longest texts are cut until it fits. */
export function recordOf(evidence: Evidence, budget: number): string {
  for (let each = budget; each >= MIN_TEXT_TOKENS; each *= 0.75) {
    const record = JSON.stringify(evidence, (_, value: unknown) =>
      typeof value === 'string' ? shorten(value, each) : value,
    );
    if (estimateTokens(record) <= budget) return record;
  }
  throw new Error('The run and the metric do not fit in CONTEXT_TOKENS.');
}

/** The whole reply must be the verdict: one found inside prose might be a quotation from the judged text. */
export function parseVerdict(reply: string): Verdict {
  const text = reply.trim();
  const { data } = verdictSchema.safeParse(parseJson(withoutFence(text)));
  if (data) return data;
  throw new Error(`The judge gave no score from 0 to 1 with a reason. It said: ${shorten(text, QUOTED_TOKENS)}`);
}
