import type { Reply, ToolCall } from '#llm';
import type { Arguments, BackgroundCall, Ending, Receipt, ReplyDetail, ToolResult } from '#runs';
import type { ToolDefinition } from '#tools';
import type { Prepared } from './ports.js';

/** A well-formed call. `args` are the model's own, without those that the server fills in. */
export interface CheckedCall {
  call: ToolCall & Partial<BackgroundCall>;
  tool: ToolDefinition;
  args: Arguments;
  receipts: Receipt[];
}

/** With `objection` or `ungrounded` a reply goes back to the model. With `unsourced` its text is withheld. */
export type Verdict = Pick<ReplyDetail, 'output' | 'objection' | 'ungrounded'> & { unsourced?: string[] };

/** Code that runs at points of the loop. What it decides is stored with the step that it is about. */
export interface Hook {
  /** Before the run's first step, and again whenever a worker takes it up. */
  prepare?(): Promise<Partial<Prepared>> | Partial<Prepared>;
  /** The receipts of any call, even one that is malformed. */
  trace?(args: Arguments, tool: ToolDefinition | undefined): Promise<Receipt[]>;
  /** Before any approval. A result refuses the call. */
  call?(call: CheckedCall): Promise<ToolResult | undefined> | ToolResult | undefined;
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

  async trace(args: Arguments, tool: ToolDefinition | undefined): Promise<Receipt[]> {
    const receipts: Receipt[] = [];
    for (const hook of this.list) if (hook.trace) receipts.push(...(await hook.trace(args, tool)));
    return receipts;
  }

  async call(call: CheckedCall): Promise<ToolResult | undefined> {
    for (const hook of this.list) {
      const refusal = hook.call && (await hook.call(call));
      if (refusal) return refusal;
    }
    return undefined;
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
