/** The marks around a model's thinking, which reach us when its server has no parser for them. */
const BLOCKS = [
  { open: '<think>', close: '</think>' },
  { open: '<thinking>', close: '</thinking>' },
  { open: '<thought>', close: '</thought>' },
  { open: '<seed:think>', close: '</seed:think>' },
  { open: '[THINK]', close: '[/THINK]' },
  { open: '◁think▷', close: '◁/think▷' },
  { open: '<|channel|>analysis<|message|>', close: '<|channel|>final<|message|>' },
];

/** The block that some chat templates open themselves, so that the reply holds only its end. */
const TEMPLATE_BLOCK = { open: '<think>', close: '</think>' };
const LONGEST_INDENT = 100;

export interface ThinkingListener {
  onThought(text: string): void;
  onSpeech(text: string): void;
  /** All that was given as speech so far has turned out to be thinking. */
  onRetract(): void;
}

/** Tells the thinking at the start of a reply's text from what is said to the user, as the text arrives. */
export class ThinkingSplitter {
  /** Whether the text began inside a block that it never opened. Unset until there is text. */
  startedInThought?: boolean;

  private state: 'undecided' | 'thinking' | 'speaking' = 'undecided';
  private closeMark = '';
  /** What has not been handed on, because it may be the start of a mark. */
  private pending = '';
  private hasThought = false;
  private isPresumed = false;
  /** The text so far, for as long as a closing mark could still turn it into thinking. */
  private doubtful?: string = '';
  /** The end of `doubtful`, in which a closing mark may have begun. */
  private tail = '';

  constructor(private readonly listener: ThinkingListener) {}

  /** For a model that is known to start in thought: its text is held back until the block closes. */
  presume(): void {
    this.isPresumed = true;
  }

  /** The server has sent reasoning apart, so the text is not expected to hold any. */
  stopPresuming(): void {
    if (!this.doubtful) this.isPresumed = false;
  }

  add(fragment: string): void {
    this.startedInThought ??= false;
    this.pending += fragment;
    if (this.state === 'undecided') this.decide();
    else if (this.state === 'thinking') this.think();
    else this.speak();
  }

  /** `isCut` says that the reply was cut off, so that a block which never closed was still going on. */
  finish(isCut: boolean): void {
    const withheld = (this.isPresumed ? (this.doubtful ?? '') : '') + this.take();
    const wasThinking = this.state === 'thinking' || (this.isPresumed && isCut && !this.hasThought);
    if (wasThinking) this.listener.onThought(withheld);
    else this.listener.onSpeech(withheld);
  }

  private decide(): void {
    const start = this.pending.trimStart();
    const block = BLOCKS.find(({ open }) => start.startsWith(open));
    if (block) {
      this.state = 'thinking';
      this.closeMark = block.close;
      this.pending = start.slice(block.open.length);
      return this.think();
    }
    if (this.hasThought) this.pending = start;
    if (this.pending.length < LONGEST_INDENT && BLOCKS.some(({ open }) => open.startsWith(start))) return;
    this.state = 'speaking';
    this.speak();
  }

  private think(): void {
    const end = this.pending.indexOf(this.closeMark);
    if (end < 0) return this.listener.onThought(this.take(this.pending.length - this.closeMark.length));
    this.listener.onThought(this.take(end));
    this.take(this.closeMark.length);
    this.endThought();
  }

  private speak(): void {
    const fragment = this.take();
    if (this.doubtful === undefined) return this.listener.onSpeech(fragment);
    const recent = this.tail + fragment;
    this.tail = recent.slice(-TEMPLATE_BLOCK.close.length);
    this.doubtful += fragment;
    if (recent.includes(TEMPLATE_BLOCK.close)) this.judgeCloseMark(this.doubtful, fragment);
    else if (!this.isPresumed) this.listener.onSpeech(fragment);
  }

  private judgeCloseMark(text: string, latestFragment: string): void {
    const end = text.indexOf(TEMPLATE_BLOCK.close);
    const before = text.slice(0, end);
    if (mentionsMark(before)) {
      this.doubtful = undefined;
      return this.listener.onSpeech(this.isPresumed ? text : latestFragment);
    }
    this.startedInThought = true;
    this.listener.onRetract();
    this.listener.onThought(before);
    this.pending = text.slice(end + TEMPLATE_BLOCK.close.length);
    this.endThought();
  }

  private endThought(): void {
    this.hasThought = true;
    this.doubtful = undefined;
    this.state = 'undecided';
    this.decide();
  }

  private take(length: number = this.pending.length): string {
    const taken = this.pending.slice(0, Math.max(0, length));
    this.pending = this.pending.slice(taken.length);
    return taken;
  }
}

/** Whether a closing mark after this text is only being talked about: in code, in quotes, or as a sentence's word. */
function mentionsMark(before: string): boolean {
  const isInCode = before.split('`').length % 2 === 0;
  return isInCode || before.includes(TEMPLATE_BLOCK.open) || /(?:[\p{L},:] | ["'“‘(])$/u.test(before.slice(-3));
}
