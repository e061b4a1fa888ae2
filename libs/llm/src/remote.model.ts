import { createHash } from 'node:crypto';
import type { Log } from '#telemetry';
import { AttemptError } from './attempt.error.js';
import type { Endpoint, Send } from './http/endpoint.js';
import type { Fields } from './loose-json.js';
import type { Attempt, Model } from './model.port.js';
import { type Allows, knownRefusals, type OptionalPart, refusedPart } from './refusals.js';
import type { ReplyDraft } from './reply/reply.draft.js';

export interface ReplyReader {
  /** Returns true if nothing can follow this frame. */
  read(frame: Fields): boolean;
  /** What the model needs back in later requests, if anything. */
  opaqueData(): Fields | undefined;
}

/** Models whose chat template opens the block of thinking, so that a reply holds only its end. */
const STARTS_IN_THOUGHT = /deepseek-r1|qwq|-thinking/i;

/** A model behind HTTP. It learns which optional parts its server refuses, and how its replies begin. */
export abstract class RemoteModel implements Model {
  protected readonly origin: string;
  private readonly refused: Set<OptionalPart>;
  private startsInThought: boolean;

  constructor(
    readonly name: string,
    private readonly endpoint: Endpoint,
    private readonly log: Log,
  ) {
    // Hashed, because it is stored and a URL can hold a secret.
    this.origin = `${name}@${createHash('sha256').update(endpoint.baseUrl).digest('hex').slice(0, 16)}`;
    this.refused = new Set(knownRefusals(name));
    this.startsInThought = STARTS_IN_THOUGHT.test(name);
  }

  protected abstract prepare(attempt: Attempt, allows: Allows): Send;

  protected abstract reader(draft: ReplyDraft): ReplyReader;

  async write(attempt: Attempt, draft: ReplyDraft): Promise<void> {
    const dropped: OptionalPart[] = [];
    for (;;) {
      // A refusal is judged by what this request held, whatever other calls have learned meanwhile.
      const sent = new Set<OptionalPart>();
      const send = this.prepare(attempt, (part) => {
        if (this.refused.has(part) || dropped.includes(part)) return false;
        sent.add(part);
        return true;
      });
      try {
        await this.exchange(send, attempt, draft);
        return this.remember(dropped);
      } catch (error) {
        const named = refusedPart(error, sent);
        if (!named) throw error;
        dropped.push(named);
      }
    }
  }

  private async exchange(send: Send, attempt: Attempt, draft: ReplyDraft): Promise<void> {
    const reader = this.reader(draft);
    if (this.startsInThought) draft.thinking.presume();
    try {
      await this.endpoint.exchange(send, (frame) => reader.read(frame), attempt);
    } catch (error) {
      // After the finish reason only the usage is still to come, and that may never come anyway.
      const isLineDead = error instanceof AttemptError && ['connection_failed', 'idle_timeout'].includes(error.code);
      if (!isLineDead || !draft.ending) throw error;
    }
    this.startsInThought = draft.thinking.startedInThought ?? this.startsInThought;
    const data = reader.opaqueData();
    if (data) draft.opaque = { origin: this.origin, data };
  }

  // Only once dropping has helped: an error can quote a user's words, which must not change the model for everyone.
  private remember(dropped: OptionalPart[]): void {
    for (const part of dropped) {
      // These may be the fault of a single history: reasoning that was sealed under an old key, or a broken image.
      if (part === 'past_reasoning' || part === 'images' || this.refused.has(part)) continue;
      this.refused.add(part);
      this.log.info('The model refuses a part of a request, so it is no longer sent', {
        model: this.name,
        parameter: part,
      });
    }
  }
}
