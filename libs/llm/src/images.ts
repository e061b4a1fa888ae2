// A provider refuses a whole request for one image, and seldom says which. That image stays in the conversation, so
// it has to be found and left out, and only it.
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { AttemptError } from './attempt.error.js';
import type { Message, ModelRequest } from './model.types.js';

const ABOUT_IMAGES = /image|vision|multi-?modal/i;
const NO_IMAGES_AT_ALL =
  /vision|multi-?modal|(not|n't) support(ed)? images?(?! (format|type))|image(s|_url| inputs?) (is|are) (not|only) supported|support image input/i;
const ABOUT_SIZE = /large|big|exceed|size|dimension|pixels/i;
const ABOUT_COUNT = /too many|at most \d+ image|number of images|more than one image/i;
const OUTWEIGHING_SHARE = 0.75;
const MOST_REMEMBERED = 10_000;
const HASHED_END_LENGTH = 4096;

/** In bytes as they are sent, which is in base64. */
export interface ImageLimits {
  each: number;
  inAll: number;
}

export const NO_IMAGE_LIMITS: ImageLimits = { each: Infinity, inAll: Infinity };

const bytesOf = (urls: string[]): number => urls.reduce((sum, url) => sum + url.length, 0);
const keyOf = (url: string): string =>
  `${url.length} ${createHash('sha256').update(url.slice(-HASHED_END_LENGTH)).digest('base64')}`;

/** What one model has shown of the images that it takes. */
export class ImageMemory {
  readonly refused = new LRUCache<string, true>({ max: MOST_REMEMBERED });
  readonly limits: ImageLimits;

  constructor(limits: ImageLimits) {
    this.limits = { ...limits };
  }
}

/** Chooses the images of one attempt, and chooses anew each time that they are refused. */
export class ImageChoice {
  /** Data URLs, oldest first. */
  private readonly candidates: string[];
  private leftOut: string[] = [];
  private guesses?: Iterator<string[], void>;
  private lesson?: () => void;

  constructor(
    private readonly whole: ModelRequest,
    private readonly memory: ImageMemory,
  ) {
    const { refused, limits } = memory;
    const all = whole.messages.flatMap((message) => (message.role === 'user' && message.images) || []);
    this.candidates = all.filter((url) => url.length - url.indexOf(',') - 1 <= limits.each && !refused.get(keyOf(url)));
    while (bytesOf(this.candidates) > limits.inAll) this.candidates.splice(spareIndex(this.candidates), 1);
  }

  get request(): ModelRequest {
    const shown = new Set(this.candidates.filter((url) => !this.leftOut.includes(url)));
    return { ...this.whole, messages: this.whole.messages.map((message) => withOnly(shown, message)) };
  }

  /** False if the error is not about the images, or there is nothing left to try. */
  tryWithFewer(error: unknown): boolean {
    if (!(error instanceof AttemptError) || !this.candidates.length) return false;
    const isTooHeavy = this.isTooHeavy(error);
    if (!isTooHeavy && !isAboutImages(error)) return false;
    const next = (this.guesses ??= guessesAfter(error.message, isTooHeavy, this.candidates)).next();
    if (next.done) return false;
    const sentBytes = bytesOf(this.candidates) - bytesOf(this.leftOut);
    this.leftOut = next.value;
    const { limits, refused } = this.memory;
    if (isTooHeavy) this.lesson = () => (limits.inAll = Math.min(limits.inAll, sentBytes - 1));
    // A guess of several may hold an innocent one.
    else if (!ABOUT_COUNT.test(error.message) && (next.value.length === 1 || NO_IMAGES_AT_ALL.test(error.message)))
      this.lesson = () => next.value.map((url) => refused.set(keyOf(url), true));
    else this.lesson = undefined;
    return true;
  }

  /** Call it once the model has answered, so that the next request need not find the same out. */
  remember(): void {
    this.lesson?.();
  }

  /** A 413 is about the images if they are most of the request, and it does not speak of tokens. */
  private isTooHeavy({ hints, message }: AttemptError): boolean {
    if (hints.status !== 413 || /token/i.test(message)) return false;
    const textLength = bytesOf(this.whole.messages.map(({ content }) => content));
    return bytesOf(this.candidates) - bytesOf(this.leftOut) > textLength;
  }
}

/** llama.cpp and Ollama answer 500 for an image that they can't read. */
function isAboutImages({ code, hints, message }: AttemptError): boolean {
  return (code === 'rejected' || hints.status === 500) && ABOUT_IMAGES.test(`${hints.param} ${message}`);
}

/** What to leave out, likeliest first. The last guess is all of them. */
function* guessesAfter(said: string, isTooHeavy: boolean, urls: string[]): Generator<string[], void> {
  if (isTooHeavy || ABOUT_COUNT.test(said)) {
    const [kept, spare]: [string[], string[]] = [[...urls], []];
    while (kept.length) {
      spare.push(...kept.splice(spareIndex(kept), 1));
      yield [...spare];
    }
    return;
  }
  if (NO_IMAGES_AT_ALL.test(said)) return void (yield urls);
  const isAboutSize = ABOUT_SIZE.test(said);
  const isUnusual = (url: string): number => Number(!isAboutSize && !/^data:image\/(png|jpeg)/.test(url));
  const suspects = [...new Set(urls)].sort((a, b) => isUnusual(b) - isUnusual(a) || b.length - a.length);
  for (const suspect of suspects) yield [suspect];
  for (let count = 2; count <= suspects.length; count++) yield suspects.slice(0, count);
}

/** The image that a request can best do without: one that outweighs all the others, or else the oldest. */
function spareIndex(urls: string[]): number {
  const total = bytesOf(urls);
  const heavyIndex = urls.findIndex((url) => url.length > total * OUTWEIGHING_SHARE);
  return Math.max(0, heavyIndex);
}

function withOnly(shown: Set<string>, message: Message): Message {
  if (message.role !== 'user' || !message.images) return message;
  const missing = message.images.flatMap((url, index) => (shown.has(url) ? [] : index + 1));
  if (!missing.length) return message;
  const note = `[Image ${missing.join(' and ')} of this message could not be shown to you. Tell the user so.]`;
  return {
    ...message,
    content: `${message.content}\n\n${note}`,
    images: message.images.filter((url) => shown.has(url)),
  };
}
