import { Injectable } from '@nestjs/common';
import { Config, REASONING_EFFORTS, type ReasoningEffort } from '#config';
import { backoff, wait } from '#core';
import { chatSpan, Log, Metrics, Tracing } from '#telemetry';
import { AttemptError } from './attempt.error.js';
import { isBlank } from './history.js';
import { shownMessage } from './http/provider-error.js';
import { ModelCatalog } from './model.catalog.js';
import { ModelDirectory } from './model.directory.js';
import {
  type FailedAttempt,
  type Message,
  type Meter,
  type ModelCall,
  ModelFailure,
  type ModelRequest,
  type Reply,
} from './model.types.js';
import { HOW_TO_CONFIGURE } from './offline/offline.model.js';
import { Prices } from './prices.js';
import { type DraftViewer, ReplyDraft } from './reply/reply.draft.js';
import { Aliases } from './schema/aliases.js';
import { SharedPause } from './shared-pause.js';

const MAX_BACKOFF_MS = 30_000;
// Each request repeats the one before it, so a span shows only its end.
const TRACED_MESSAGES = 6;

export interface Completion {
  instructions: string;
  input: string;
  signal: AbortSignal;
  /** Where the ring starts. */
  model: string;
  meter?: Meter;
}

/** A call, with what holds for all of its attempts and fallbacks. */
interface CallTerms {
  call: ModelCall;
  deadline: number;
  /** The text is for the program, which needs little reasoning, and has no use for a refusal or a tool call. */
  isUtility: boolean;
}

interface LastFailure {
  model: string;
  error: AttemptError;
}

/** The one way to call a model: with retries, fallback and timeouts. */
@Injectable()
export class ModelCaller {
  private readonly configured: Set<string | undefined>;
  private readonly pauses = new Map<string, SharedPause<LastFailure>>();

  constructor(
    private readonly config: Config,
    private readonly catalog: ModelCatalog,
    private readonly directory: ModelDirectory,
    private readonly prices: Prices,
    private readonly log: Log,
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
  ) {
    this.configured = new Set([...catalog.names(), ...Object.keys(config.file.models), config.env.UTILITY_MODEL]);
  }

  /** Rejects with a ModelFailure, or with the signal's reason. */
  reply(call: ModelCall): Promise<Reply> {
    return this.tryEachModel({ call, deadline: this.deadline(), isUtility: false });
  }

  /** Text for the program's own use, such as a title. It says if it was cut off, and rejects as `reply` does. */
  async complete({ instructions, input, signal, model, meter }: Completion): Promise<string> {
    if (this.config.isOffline) throw new ModelFailure('llm_unavailable', `No model is configured. ${HOW_TO_CONFIGURE}`);
    const messages: Message[] = [
      { role: 'system', content: instructions },
      { role: 'user', content: input },
    ];
    const call: ModelCall = { model, request: () => ({ messages, tools: [] }), signal, meter };
    const reply = await this.tryEachModel({ call, deadline: this.deadline(), isUtility: true });
    await meter?.(reply);
    return reply.isTruncated ? `${reply.content}\n[truncated]` : reply.content;
  }

  /** One attempt at one model, with no retry and no fallback, to see whether it works. */
  async probe(name: string, call: ModelCall): Promise<Reply | FailedAttempt> {
    const terms = { call, deadline: this.deadline(), isUtility: false };
    const outcome = await this.attempt(terms, name);
    if (!('error' in outcome)) return outcome;
    return { model: outcome.model, code: outcome.error.code, message: shownMessage(this.config, outcome.error) };
  }

  private deadline(): number {
    return performance.now() + this.config.env.LLM_TOTAL_TIMEOUT * 1000;
  }

  private async tryEachModel(terms: CallTerms): Promise<Reply> {
    const ring = this.catalog.ringFrom(terms.call.model);
    const failures: LastFailure[] = [];
    for (const name of ring) {
      const outcome = await this.tryModel(terms, name, name === ring.at(-1));
      if (!('error' in outcome)) return outcome;
      failures.push(outcome);
      terms.call.signal.throwIfAborted();
      if (outcome.error.code === 'total_timeout' || performance.now() >= terms.deadline) {
        throw this.failure('llm_timeout', failures);
      }
      if (name !== ring.at(-1)) this.metrics.fallbacks.inc({ model: this.labelOf(name) });
    }
    const [ending, other] = new Set(failures.map(({ error }) => error.policy.ending));
    throw this.failure(ending && !other ? ending : 'llm_unavailable', failures);
  }

  private async tryModel(terms: CallTerms, name: string, isLast: boolean): Promise<Reply | LastFailure> {
    const { call } = terms;
    const { LLM_MAX_ATTEMPTS } = this.config.env;
    const pause = this.pauseOf(name);
    const isInTime = (ms: number): boolean => performance.now() + ms < terms.deadline;
    // Not every failure spends an attempt, but each lengthens the backoff.
    let spentAttempts = 0;
    let failures = 0;
    for (;;) {
      const held = pause.admit();
      if (held) {
        // Sitting out a pause counts as an attempt only if there is another model to go to.
        if (!isLast) spentAttempts += 1;
        if (!isInTime(held.ms) || spentAttempts >= LLM_MAX_ATTEMPTS) return held.cause;
        await wait(held.ms, call.signal);
        continue;
      }
      const outcome = await this.attempt(terms, name);
      if (!('error' in outcome) || !asksForPause(outcome.error)) pause.noteAdmitted();
      if (!('error' in outcome)) return outcome;
      const { model, error } = outcome;
      const message = shownMessage(this.config, error);
      // A run logs its own failed attempts, with its ids.
      if (call.onFailedAttempt) call.onFailedAttempt({ model, code: error.code, message });
      else this.log.warn('A model attempt failed', { model, code: error.code, answer: message });

      // A smaller request is a new one, so it spends no attempt.
      if (error.code === 'context_overflow' && call.shrink?.()) continue;
      if (!error.policy.isTransient || (!isLast && error.code === 'idle_timeout')) return outcome;
      failures += 1;
      const waitMs = Math.max(
        error.hints.retryAfterMs ?? 0,
        backoff(failures, this.config.env.LLM_RETRY_BASE_MS, MAX_BACKOFF_MS),
      );
      if (asksForPause(error)) pause.begin(outcome, waitMs);
      // The last model is waited for as long as it says when to come back.
      if (!isLast || error.hints.retryAfterMs === undefined) spentAttempts += 1;
      if (spentAttempts >= LLM_MAX_ATTEMPTS || !isInTime(waitMs)) return outcome;
      this.metrics.retries.inc({ model: this.labelOf(name), code: error.code });
      await wait(waitMs, call.signal);
    }
  }

  private pauseOf(name: string): SharedPause<LastFailure> {
    const pause = this.pauses.get(name) ?? new SharedPause<LastFailure>();
    this.pauses.set(name, pause);
    return pause;
  }

  private async attempt(terms: CallTerms, name: string): Promise<Reply | LastFailure> {
    const { call, isUtility } = terms;
    const { signal } = call;
    signal.throwIfAborted();
    const model = this.directory.model(name);
    const choice = { model: name, settings: call.settings };
    const askedAt = performance.now();
    const request = await call.request(
      this.catalog.contextTokens(choice),
      name !== this.catalog.ringFrom(call.model)[0],
    );
    const startedAt = performance.now();
    // Making a request may wait for a summary, which is not this model's time.
    terms.deadline += startedAt - askedAt;
    let draft: ReplyDraft | undefined;
    try {
      if (!model) throw new AttemptError('not_configured', 'No provider is configured for this model.');
      const stream = this.config.env.STREAM_TOKENS;
      const settings = this.config.settingsOf(choice);
      if (isUtility) settings.reasoning = utilityEffort(this.config.modelEntry(name)?.settings?.reasoning);
      const aliases = Aliases.of(request.tools);
      const sent = aliases.applyTo(request);
      draft = new ReplyDraft(sent, stream ? viewerOf(call, model.name, aliases) : undefined);
      await model.write({ request: sent, settings, stream, signal, deadline: terms.deadline }, draft);
      signal.throwIfAborted();
      const written = draft.toReply(model.name);
      const reply = { ...written, calls: written.calls.map((made) => aliases.realCall(made)) };
      if (isUtility && draft.isRefusal) throw new AttemptError('rejected', reply.content);
      if (isUtility && isBlank(reply.content)) throw new AttemptError('empty_reply', 'The reply has no text.');
      this.report(name, startedAt, request, { reply });
      return { ...reply, costUsd: await this.prices.costOf(name, reply.usage) };
    } catch (error) {
      const code = error instanceof AttemptError ? error.code : 'internal_error';
      this.report(name, startedAt, request, { error: signal.aborted ? 'aborted' : code });
      if (model && draft && (draft.hasBegun || draft.usage)) {
        const usage = draft.totalUsage();
        await call.meter?.({ model: model.name, usage, costUsd: await this.prices.costOf(name, usage) });
      }
      signal.throwIfAborted();
      if (error instanceof AttemptError) return { model: model?.name ?? name, error };
      throw error;
    }
  }

  private report(
    name: string,
    startedAt: number,
    request: ModelRequest,
    { reply, error }: { reply?: Reply; error?: string },
  ): void {
    const model = this.labelOf(name);
    const durationMs = performance.now() - startedAt;
    this.metrics.modelSeconds.observe({ model, outcome: error ?? 'ok' }, durationMs / 1000);
    if (reply) {
      this.metrics.tokens.inc({ model, type: 'input' }, reply.usage.input);
      this.metrics.tokens.inc({ model, type: 'output' }, reply.usage.output);
    }
    this.tracing.add(() => {
      const input = request.messages
        .slice(-TRACED_MESSAGES)
        .map((message) => ({ ...message, opaque: undefined, images: undefined }));
      const output = reply && { role: 'assistant', content: reply.content, calls: reply.calls };
      return chatSpan(this.directory.model(name)?.name ?? name, reply?.usage, { durationMs, error, input, output });
    });
  }

  /** A session may name a model that the settings don't. */
  private labelOf(name: string): string {
    return this.configured.has(name) ? name : 'other';
  }

  private failure(code: ModelFailure['code'], failures: LastFailure[]): ModelFailure {
    const answers = failures.map(({ model, error }) => `${model} (${error.code}): ${shownMessage(this.config, error)}`);
    return new ModelFailure(code, `No model gave a usable reply. ${answers.join(' | ')}`);
  }
}

/** Low, unless the model's own setting is lower still. */
function utilityEffort(own: ReasoningEffort = 'low'): ReasoningEffort {
  return REASONING_EFFORTS.indexOf(own) < REASONING_EFFORTS.indexOf('low') ? own : 'low';
}

function asksForPause({ code, hints }: AttemptError): boolean {
  return code === 'rate_limited' || hints.retryAfterMs !== undefined;
}

function viewerOf(call: ModelCall, model: string, aliases: Aliases): DraftViewer {
  const message = 'The text so far was thinking, in a block that the chat template had opened. The reply follows.';
  return {
    onPiece: (piece) =>
      call.onPiece?.(piece.kind === 'call' ? { ...piece, name: aliases.realName(piece.name) } : piece),
    onRetract: () => call.onFailedAttempt?.({ model, code: 'thinking_as_text', message }),
  };
}
