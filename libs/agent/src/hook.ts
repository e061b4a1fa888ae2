import type { Reply, ToolCall } from '#llm';
import type {
  Arguments,
  BackgroundCall,
  CallPlace,
  CallSteps,
  Ending,
  NewStep,
  Receipt,
  ReplyDetail,
  ToolResult,
} from '#runs';
import type { ToolDefinition } from '#tools';
import type { Prepared } from './ports.js';

/** A well-formed call. `args` are the model's own, without those that the server fills in. */
export interface CheckedCall {
  call: ToolCall & CallSteps & Partial<BackgroundCall>;
  tool: ToolDefinition;
  args: Arguments;
  /** With those that it fills in. */
  wholeArgs: Arguments;
  receipts: Receipt[];
}

export type NamedCall = CallPlace & { name: string };

/** A hook's word that a call must wait for a decision. */
export const ASK = Symbol('ask');

/** A result refuses the call. */
export type Ruling = ToolResult | typeof ASK | undefined;

/** With `objection`, `ungrounded` or `retry` a reply goes back to the model. */
export interface Verdict extends Pick<ReplyDetail, 'output' | 'objection' | 'ungrounded' | 'retry'> {
  /** Keeps its text from the user, though its calls go on. */
  isWithheld?: boolean;
  unsourced?: string[];
  /** In the place of the model's own. */
  changes?: Partial<Pick<Reply, 'content' | 'calls'>>;
  /** They follow the reply's own step. */
  steps?: NewStep<'hook'>[];
}

/** Code that runs at points of the loop. What it decides is stored with the step that it is about. */
export interface Hook {
  /** Before the run's first step, and again whenever a worker takes it up. */
  prepare?(): Promise<Partial<Prepared>> | Partial<Prepared>;
  /** For a message that joins the run. Gives the steps that stand for it, if they are not just the message. */
  message?(content: string): Promise<NewStep<'hook' | 'user_message'>[] | undefined>;
  /** The receipts of any call, even one that is malformed. */
  trace?(args: Arguments, tool: ToolDefinition | undefined): Promise<Receipt[]>;
  /** Before any approval, and again once that is given. */
  call?(call: CheckedCall): Promise<Ruling> | Ruling;
  /** For a tool that has run. Gives the text to store in its result's place, if any. */
  result?(call: NamedCall, args: Arguments, result: ToolResult): Promise<string | undefined>;
  /** For each reply of the model's, with what the hooks before this one made of it. */
  reply?(reply: Reply, verdict: Verdict): Promise<Verdict>;
  /** Whether a reply's text streams only once it has passed. */
  holdsText?: boolean;
  /** For the answer or the question that ends a turn. */
  ending?(ending: Ending): Promise<Ending> | Ending;
}

/** A run's hooks, each point in the order of their list. */
export class Hooks {
  constructor(private readonly list: Hook[]) {}

  get holdText(): boolean {
    return this.list.some(({ holdsText }) => holdsText);
  }

  async prepare(): Promise<Prepared> {
    const prepared: Prepared = { memories: [], earlierMemories: [], grounding: 'off' };
    for (const hook of this.list) if (hook.prepare) Object.assign(prepared, await hook.prepare());
    return prepared;
  }

  async message(content: string): Promise<NewStep<'hook' | 'user_message'>[]> {
    for (const hook of this.list) {
      const steps = hook.message && (await hook.message(content));
      if (steps) return steps;
    }
    return [{ step_type: 'user_message', payload: { content } }];
  }

  async trace(args: Arguments, tool: ToolDefinition | undefined): Promise<Receipt[]> {
    const receipts: Receipt[] = [];
    for (const hook of this.list) if (hook.trace) receipts.push(...(await hook.trace(args, tool)));
    return receipts;
  }

  /** The first refusal counts. */
  async call(call: CheckedCall): Promise<Ruling> {
    let asks: typeof ASK | undefined;
    for (const hook of this.list) {
      const ruling = hook.call && (await hook.call(call));
      if (ruling === ASK) asks = ruling;
      else if (ruling) return ruling;
    }
    return asks;
  }

  async result(call: NamedCall, args: Arguments, given: ToolResult): Promise<string | undefined> {
    let text: string | undefined;
    for (const hook of this.list)
      if (hook.result) text = (await hook.result(call, args, { ...given, result: text ?? given.result })) ?? text;
    return text;
  }

  async reply(reply: Reply): Promise<Verdict> {
    const verdict: Verdict = {};
    for (const hook of this.list) if (hook.reply) Object.assign(verdict, await hook.reply(reply, verdict));
    return verdict;
  }

  async ending(first: Ending): Promise<Ending> {
    let ending = first;
    for (const hook of this.list) if (hook.ending) ending = await hook.ending(ending);
    return ending;
  }
}
