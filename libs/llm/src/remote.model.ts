import { createHash } from 'node:crypto';
import type { Log } from '#telemetry';
import { AttemptError } from './attempt.error.js';
import type { Endpoint, Send } from './http/endpoint.js';
import type { Fields } from './loose-json.js';
import type { Attempt, Model } from './model.port.js';
import type { ReplyDraft } from './reply.draft.js';

/** The parts of a request that a model can do without, and how a refusal names each. */
const OPTIONAL_PARTS = {
  reasoning_effort:
    /reasoning[_. ]?effort|^reasoning\n|(parameter|field|argument)\W+reasoning\b|support (thinking|reasoning)/i,
  stream_options: /stream_options|include_usage/,
  include: /^include\b|["'`]include["'`]|(parameter|field|argument)\W+include\b|reasoning\.encrypted_content/,
  past_reasoning: /reasoning_(content|details)|property ["'`]reasoning["'`]|encrypted content/i,
};

export type OptionalPart = keyof typeof OPTIONAL_PARTS;

/** Whether to send a part. Ask only about one that there is to send. */
export type Allows = (part: OptionalPart) => boolean;

export interface ReplyReader {
  /** Returns true if nothing can follow this frame. */
  read(frame: Fields): boolean;
  /** What the model needs back in later requests, if anything. */
  opaqueData(): Fields | undefined;
}

const TAKES_NO_EFFORT = /(^|[/:])(gpt-3\.?5|gpt-4|chatgpt-4o)/i;

/** A model behind HTTP. It learns which optional parts its server refuses. */
export abstract class RemoteModel implements Model {
  protected readonly origin: string;
  private readonly refused = new Set<OptionalPart>();

  constructor(
    readonly name: string,
    private readonly endpoint: Endpoint,
    private readonly log: Log,
  ) {
    // Hashed, because it is stored and a URL can hold a secret.
    this.origin = `${name}@${createHash('sha256').update(endpoint.baseUrl).digest('hex').slice(0, 16)}`;
    if (TAKES_NO_EFFORT.test(name)) this.refused.add('reasoning_effort');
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
        const named = [...sent].find((part) => isRefusalOf(part, error));
        if (!named) throw error;
        dropped.push(named);
      }
    }
  }

  private async exchange(send: Send, attempt: Attempt, draft: ReplyDraft): Promise<void> {
    const reader = this.reader(draft);
    try {
      await this.endpoint.exchange(send, (frame) => reader.read(frame), attempt);
    } catch (error) {
      // After the finish reason only the usage is still to come, and that may never come anyway.
      const isLineDead = error instanceof AttemptError && ['connection_failed', 'idle_timeout'].includes(error.code);
      if (!isLineDead || !draft.ending) throw error;
    }
    const data = reader.opaqueData();
    if (data) draft.opaque = { origin: this.origin, data };
  }

  // Only once dropping has helped: an error can quote a user's words, which must not change the model for everyone.
  private remember(dropped: OptionalPart[]): void {
    for (const part of dropped) {
      // This one may be the fault of a single history, such as reasoning that was sealed under an old key.
      if (part === 'past_reasoning' || this.refused.has(part)) continue;
      this.refused.add(part);
      this.log.info('The model refuses a parameter, so it is no longer sent', { model: this.name, parameter: part });
    }
  }
}

function isRefusalOf(part: OptionalPart, error: unknown): boolean {
  if (!(error instanceof AttemptError) || error.code !== 'rejected') return false;
  const { status, param } = error.hints;
  return (status === 400 || status === 422) && OPTIONAL_PARTS[part].test(`${param}\n${error.message}`);
}
