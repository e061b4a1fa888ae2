import type { LanguageModelV3, LanguageModelV3CallOptions, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { SdkLanguageModel } from '#config';
import { unlessAborted } from '#core';
import type { Log } from '#telemetry';
import { withTimeouts } from '../http/timeouts.js';
import type { Attempt } from '../model.port.js';
import { optionalSettings } from '../optional-settings.js';
import type { Allows } from '../refusals.js';
import { RemoteModel } from '../remote.model.js';
import type { ReplyDraft } from '../reply/reply.draft.js';
import { strictIfPossible } from '../schema/strict.js';
import { CLAUDE_IMAGE_LIMITS, claudeThinking } from './claude.js';
import { asAttemptError } from './sdk.errors.js';
import { toSdkPrompt } from './sdk.prompt.js';
import { SdkReader } from './sdk.reader.js';

/** Version 4 differs from 3 only in this, in how a file's data is wrapped, and in parts that we ignore. */
type CallOptions = LanguageModelV3CallOptions & { reasoning?: string };

export interface SdkTerms {
  /** Tells the model from others of its name. */
  place: string;
  headers?: Record<string, string>;
  idleSeconds: number;
  /** Whether its key is among our secrets, so that an error which quotes it can be shown. */
  isKeyKnown: boolean;
}

/** A language model of the AI SDK, called through its specification with none of the SDK's own retries or loop. */
export class SdkModel extends RemoteModel {
  private readonly isClaude: boolean;

  constructor(
    private readonly model: SdkLanguageModel,
    private readonly terms: SdkTerms,
    log: Log,
  ) {
    const isClaude = model.provider.includes('anthropic');
    super(model.modelId, terms.place, log, isClaude ? CLAUDE_IMAGE_LIMITS : undefined);
    this.isClaude = isClaude;
  }

  protected async exchange(attempt: Attempt, allows: Allows, draft: ReplyDraft): Promise<unknown> {
    const model = this.model as LanguageModelV3;
    const options = this.optionsOf(attempt, allows);
    const reader = new SdkReader(draft);
    await withTimeouts(this.terms.idleSeconds, attempt, async (abortSignal, onActivity) => {
      try {
        if (!attempt.stream) {
          const result = await unlessAborted(
            Promise.resolve(model.doGenerate({ ...options, abortSignal })),
            abortSignal,
          );
          return reader.readWhole(result);
        }
        // Raw chunks show that a server is alive while it only pings.
        const opening = model.doStream({ ...options, abortSignal, includeRawChunks: true });
        const { stream } = await unlessAborted(Promise.resolve(opening), abortSignal);
        onActivity();
        const sink = new WritableStream<Parameters<SdkReader['read']>[0]>({
          write: (part) => {
            onActivity();
            reader.read(part);
          },
        });
        await unlessAborted(stream.pipeTo(sink, { signal: abortSignal }), abortSignal);
      } catch (error) {
        throw asAttemptError(error, this.terms.isKeyKnown);
      }
    });
    return reader.opaqueData();
  }

  private optionsOf(attempt: Attempt, allows: Allows): CallOptions {
    const { request, settings } = attempt;
    const { outputSchema, ...sampling } = optionalSettings(attempt, allows);
    const { specificationVersion: version, provider } = this.model;
    const allowsPastReasoning = (): boolean => allows(this.isClaude ? 'signed_thinking' : 'past_reasoning');
    const options: CallOptions = {
      ...sampling,
      prompt: toSdkPrompt(request, { version, origin: this.origin, isClaude: this.isClaude, allowsPastReasoning }),
      headers: this.terms.headers,
    };
    if (request.tools.length) {
      options.tools = request.tools.map(({ name, description, parameters }) => ({
        type: 'function',
        name,
        description,
        inputSchema: parameters,
        // Left out, `strict` is on in OpenAI's Responses API.
        ...(provider.endsWith('.responses') && { strict: false }),
      }));
    }
    const output = outputSchema && strictIfPossible(outputSchema);
    if (output) options.responseFormat = { type: 'json', name: 'reply', schema: output.schema };

    const ours: SharedV3ProviderOptions = {};
    if (this.isClaude && !settings.providerOptions?.anthropic?.thinking) {
      const thinking = claudeThinking(settings.reasoning, sampling.maxOutputTokens, allows);
      ours.anthropic = thinking.options;
      options.maxOutputTokens = thinking.answerTokens;
    } else if (/^(openai|azure)\./.test(provider)) {
      const mayReason = !options.tools || !provider.endsWith('.chat') || allows('reasoning_with_tools');
      ours[provider.split('.')[0] as string] = {
        strictJsonSchema: output?.strict,
        ...(allows('reasoning_effort', settings.reasoning) && {
          reasoningEffort: mayReason ? settings.reasoning : 'none',
        }),
        ...(request.cacheKey && allows('prompt_cache_key') && { promptCacheKey: request.cacheKey }),
        // Stored items would be sent back by reference, with call ids that are not ours.
        ...(provider.endsWith('.responses') && { store: false }),
      };
    } else if (version === 'v4' && !this.isClaude && allows('reasoning_effort', settings.reasoning)) {
      options.reasoning = settings.reasoning;
    }
    for (const [name, theirs] of Object.entries(settings.providerOptions ?? {})) {
      ours[name] = { ...ours[name], ...(theirs as SharedV3ProviderOptions[string]) };
    }
    return { ...options, providerOptions: ours };
  }
}
