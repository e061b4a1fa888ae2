import type {
  LanguageModelV3FinishReason,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  LanguageModelV3ToolCall,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import { providerError } from '../http/provider-error.js';
import { countOf } from '../loose-json.js';
import type { DraftCall, ReplyDraft } from '../reply/reply.draft.js';

/** A reply's parts in order, each with what its provider wants back. Text and arguments are only pointed to. */
export type OutlinePart = { metadata?: SharedV3ProviderMetadata } & (
  { type: 'reasoning'; text: string } | { type: 'text'; length: number } | { type: 'call'; callId: string }
);

type Part<Type> = Extract<OutlinePart, { type: Type }>;

// What a part counts for against the reply's limit, so that empty ones can't pile up without end.
const PART_CHARACTERS = 100;

/** Reads the reply of a model of the AI SDK. Parts that we have no use for are ignored. */
export class SdkReader {
  private readonly outline: OutlinePart[] = [];
  private readonly reasonings = new Map<string, Part<'reasoning'>>();
  private readonly texts = new Map<string, Part<'text'>>();
  /** The calls that have begun and are not yet whole, by the provider's id. */
  private readonly openCalls = new Map<string, { call: DraftCall; part: OutlinePart; written: string }>();

  constructor(private readonly draft: ReplyDraft) {}

  readWhole({ content, finishReason, usage }: LanguageModelV3GenerateResult): void {
    for (const [index, part] of content.entries()) {
      if (part.type === 'tool-call') this.finishCall(part);
      if (part.type !== 'text' && part.type !== 'reasoning') continue;
      const { text: delta, providerMetadata } = part;
      this.read({ type: `${part.type}-delta`, id: String(index), delta, providerMetadata });
    }
    this.finish(finishReason, usage);
  }

  read(part: LanguageModelV3StreamPart): void {
    switch (part.type) {
      case 'text-start':
        this.texts.delete(part.id);
        return this.addText(part.id, '', part.providerMetadata);
      case 'text-delta':
      case 'text-end':
        return this.addText(part.id, 'delta' in part ? part.delta : '', part.providerMetadata);
      case 'reasoning-start':
        this.reasonings.delete(part.id);
        return this.addReasoning(part.id, '', part.providerMetadata);
      case 'reasoning-delta':
      case 'reasoning-end':
        return this.addReasoning(part.id, 'delta' in part ? part.delta : '', part.providerMetadata);
      case 'tool-input-start':
        return part.providerExecuted ? undefined : this.startCall(part.id, part.toolName);
      case 'tool-input-delta':
        return this.addArguments(part.id, part.delta);
      case 'tool-call':
        return this.finishCall(part);
      case 'finish':
        return this.finish(part.finishReason, part.usage);
      case 'error':
        throw part.error;
    }
  }

  /** What the model needs back in later requests, if anything. */
  opaqueData(): { outline: OutlinePart[] } | undefined {
    const isNeeded = this.outline.some(({ type, metadata }) => type === 'reasoning' || metadata);
    return isNeeded ? { outline: this.outline } : undefined;
  }

  private addText(id: string, delta: string, metadata?: SharedV3ProviderMetadata): void {
    const part = this.texts.get(id) ?? this.add({ type: 'text', length: 0 });
    this.texts.set(id, part);
    part.length += delta.length;
    this.draft.addContent(delta);
    this.keep(part, metadata);
  }

  private addReasoning(id: string, delta: string, metadata?: SharedV3ProviderMetadata): void {
    const part = this.reasonings.get(id) ?? this.add({ type: 'reasoning', text: '' });
    this.reasonings.set(id, part);
    part.text += delta;
    this.draft.countReasoning(delta);
    this.keep(part, metadata);
  }

  private startCall(id: string, name: string): void {
    const call = this.draft.startCall();
    this.openCalls.set(id, { call, part: this.add({ type: 'call', callId: call.id }), written: '' });
    this.draft.addToCall(call, name, '');
  }

  private addArguments(id: string, delta: string): void {
    const open = this.openCalls.get(id);
    if (!open) return;
    open.written += delta;
    this.draft.addToCall(open.call, '', delta);
  }

  /** Adds whatever of the arguments did not come in deltas. */
  private finishCall({
    toolCallId: id,
    toolName,
    input,
    providerExecuted,
    providerMetadata,
  }: LanguageModelV3ToolCall): void {
    if (providerExecuted) return;
    if (!this.openCalls.has(id)) this.startCall(id, toolName);
    const { part, written } = this.openCalls.get(id)!;
    if (input.startsWith(written)) this.addArguments(id, input.slice(written.length));
    this.keep(part, providerMetadata);
    this.openCalls.delete(id);
  }

  private finish(
    { unified, raw }: LanguageModelV3FinishReason,
    { inputTokens, outputTokens }: LanguageModelV3Usage,
  ): void {
    if (unified === 'error') throw providerError(`The reply finished with an error: ${raw}.`);
    // What providers' packages say of a stream that merely stopped.
    if (unified === 'other' && raw === undefined) return;
    const isFinished = unified === 'stop' || unified === 'tool-calls';
    this.draft.ending = unified === 'content-filter' ? 'filtered' : isFinished ? 'stop' : 'cut';
    const usage = {
      input: countOf(inputTokens.total),
      cached: countOf(inputTokens.cacheRead),
      cacheWrite: countOf(inputTokens.cacheWrite),
      output: countOf(outputTokens.total),
      reasoning: countOf(outputTokens.reasoning),
    };
    if (usage.input + usage.output > 0) this.draft.usage = usage;
  }

  private add<Added extends OutlinePart>(part: Added): Added {
    this.draft.count(PART_CHARACTERS);
    this.outline.push(part);
    return part;
  }

  /** Metadata comes in pieces: Claude's signature is on an empty delta, after its thinking. */
  private keep(part: OutlinePart, metadata: SharedV3ProviderMetadata = {}): void {
    for (const [provider, fields] of Object.entries(metadata)) {
      const before = JSON.stringify(part.metadata ?? {}).length;
      const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
      if (!given.length) continue;
      part.metadata = { ...part.metadata, [provider]: { ...part.metadata?.[provider], ...Object.fromEntries(given) } };
      this.draft.count(JSON.stringify(part.metadata).length - before);
    }
  }
}
