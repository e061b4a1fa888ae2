import { createHash } from 'node:crypto';
import { LEAST_CONTEXT_TOKENS } from '#config';
import type { Log } from '#telemetry';
import { AttemptError } from './attempt.error.js';
import { ImageChoice, ImageMemory, NO_IMAGE_LIMITS } from './images.js';
import type { Attempt, Model } from './model.port.js';
import { type Allows, Refusals, refusedPart, type SentParts } from './refusals.js';
import type { ReplyDraft } from './reply/reply.draft.js';
import { estimateInput } from './usage.js';

/** Models whose chat template opens the block of thinking, so that a reply holds only its end. */
const STARTS_IN_THOUGHT = /deepseek-r1|qwq|-thinking/i;
/** The rest of a window is for the reply. */
const INPUT_SHARE = 0.75;

/** A model at a provider. It learns which parts and images its server refuses, its window, and how its replies begin. */
export abstract class RemoteModel implements Model {
  protected readonly origin: string;
  /** For input and output together. */
  protected windowTokens?: number;
  /** The real tokens for each that we estimated, in the latest request. Never below 1. */
  private density = 1;
  private readonly refusals: Refusals;
  private readonly images: ImageMemory;
  private startsInThought: boolean;

  /** `place` tells this model from others of its name. */
  constructor(
    readonly name: string,
    place: string,
    private readonly log: Log,
    imageLimits = NO_IMAGE_LIMITS,
  ) {
    // Hashed, because it is stored and a URL can hold a secret.
    this.origin = `${name}@${createHash('sha256').update(place).digest('hex').slice(0, 16)}`;
    this.refusals = new Refusals(name);
    this.images = new ImageMemory(imageLimits);
    this.startsInThought = STARTS_IN_THOUGHT.test(name);
  }

  /** Makes one request, and reads its reply into `draft`. Gives what the model needs back in later requests, if anything. */
  protected abstract exchange(attempt: Attempt, allows: Allows, draft: ReplyDraft): Promise<unknown>;

  get contextTokens(): number | undefined {
    if (!this.windowTokens) return undefined;
    return Math.max(LEAST_CONTEXT_TOKENS, Math.floor((this.windowTokens * INPUT_SHARE) / this.density));
  }

  async write(attempt: Attempt, draft: ReplyDraft): Promise<void> {
    const dropped: SentParts = new Map();
    const images = new ImageChoice(attempt.request, this.images);
    if (this.startsInThought) draft.thinking.presume();
    for (;;) {
      const sent: SentParts = new Map();
      try {
        const allows = this.refusals.allowing(sent, dropped);
        const data = await this.exchange({ ...attempt, request: images.request }, allows, draft);
        if (data) draft.opaque = { origin: this.origin, data };
        break;
      } catch (error) {
        // A second reply can't be added to the start of the first.
        if (draft.hasBegun) throw error;
        const part = refusedPart(error, sent);
        if (part) dropped.set(part, sent.get(part) as string);
        else if (!images.tryWithFewer(error)) throw this.notingWindow(error);
      }
    }
    // Only once dropping has helped: an error can quote a user's words, which must not change the model for everyone.
    images.remember();
    for (const parameter of this.refusals.remember(dropped)) {
      this.log.info('The model refuses a part of a request, so it is no longer sent', { model: this.name, parameter });
    }
    this.startsInThought = draft.thinking.startedInThought ?? this.startsInThought;
    if (this.windowTokens && draft.usage) this.noteDensity(draft.usage.input, estimateInput(attempt.request));
  }

  private notingWindow(error: unknown): unknown {
    if (error instanceof AttemptError && error.code === 'context_overflow')
      this.windowTokens = error.hints.windowTokens ?? this.windowTokens;
    return error;
  }

  /** A short request is mostly its chat template, and says nothing of a long one. */
  private noteDensity(tokens: number, estimate: number): void {
    if (tokens > (this.windowTokens as number) / 4) this.density = Math.max(1, tokens / estimate);
  }
}
