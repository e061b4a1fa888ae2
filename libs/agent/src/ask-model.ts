import type { ModelCaller } from '#llm';
import type { Next, Run } from './program.js';

/** Asks the model and records its reply, which is committed together with the calls that it makes. */
export async function askModel(
  models: ModelCaller,
  { brief, journal, hooks }: Run,
  { iteration, question }: Next & { to: 'ask' },
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  // The last results are stored while the model is already working.
  void journal.commit();
  const startedAt = performance.now();
  const reply = await models.reply({
    model: brief.spec.model,
    settings: brief.spec.settings,
    signal,
    request: (budget, isFallback) => question.request(budget, isFallback),
    meter: brief.meter,
    shrink: () => question.shrink(),
    onPiece: hooks.holdText ? undefined : (piece) => journal.stream(iteration, piece),
    onFailedAttempt: (attempt) => {
      journal.record({ step_type: 'llm_retry', payload: { iteration, ...attempt } });
      void journal.commit();
    },
  });
  const { model, opaque, usage, costUsd, isTruncated } = reply;
  const duration_ms = Math.round(performance.now() - startedAt);

  const {
    unsourced,
    changes,
    steps = [],
    isWithheld: isHeldAlone,
    ...verdict
  } = await hooks.reply(reply).catch(async (error: unknown) => {
    // A reply whose run is stopped during its checks leaves no step.
    await brief.meter?.(reply);
    throw error;
  });
  const { content, calls } = { ...reply, ...changes };
  const isWithheld = hooks.holdText && Boolean(verdict.objection ?? verdict.retry ?? isHeldAlone);
  if (hooks.holdText && !isWithheld && content) journal.stream(iteration, { kind: 'content', delta: content });
  journal.record({
    step_type: 'llm_call',
    payload: {
      iteration,
      model,
      content,
      ...(isWithheld && { content: '', withheld: content, unsourced }),
      tool_calls: calls.map(({ name }) => name),
      tokens_used: usage.input + usage.output,
      input_tokens: usage.input,
      reasoning_tokens: usage.reasoning,
      ...(usage.cached > 0 && { cached_tokens: usage.cached }),
      ...(usage.cacheWrite > 0 && { cache_write_tokens: usage.cacheWrite }),
      ...(costUsd !== undefined && { cost_usd: costUsd }),
      duration_ms,
      ...(isTruncated && { truncated: true }),
    },
    detail: { calls, opaque, ...verdict },
  });
  journal.record(...steps);
}
