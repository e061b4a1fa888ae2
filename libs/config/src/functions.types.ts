// The team's own functions: what each is given, and what it may give.
import type { ModelSettings } from './model-settings.js';

/** JSON of your own. Nothing has checked its shape. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type OwnJson = Record<string, any>;

/** A customer of your product, as their run has them. */
export interface RunsEndUser {
  /** Your own. */
  id: string;
  name: string | null;
  attributes: Record<string, string | number | boolean>;
  /** From their token. No model, end user or webhook sees it. */
  private: OwnJson;
  /** Unset if they are of none. An `id` is unique only in its tenant. */
  tenant?: string;
  /** Set for somebody who has not signed in. Their `id` is none of yours. */
  visitor?: true;
}

/** What each function and tool is told of its run. */
export interface RunContext {
  runId: string;
  /** That of the conversation, in a child run too. */
  sessionId: string;
  /** Unset in a plain session. */
  agent?: string;
  /** AgentCore's own id of the account or end user. */
  userId: string;
  /** Unset in an account's run, such as a chat in the console. */
  endUser?: RunsEndUser;
  /** That of the end user or account, if they have one. */
  tenant?: string;
  /** What the client sent with the message. The client wrote it, so decide no rights by it. */
  context: OwnJson;
  /** Aborts on a timeout or a cancel. */
  signal: AbortSignal;
}

/** Nothing changes nothing. */
export type Decided<Decision> = Decision | undefined | null | void | Promise<Decision | undefined | null | void>;

export type PromptFunction = (run: RunContext) => Decided<string>;

/** A method's type, so that a tool with arguments of its own is still a tool. */
export type ApprovalFunction<Args = OwnJson> = { ask(args: Args, run: RunContext): Decided<boolean> }['ask'];

export interface HookedCall {
  name: string;
  /** With those that are bound. */
  arguments: OwnJson;
}

export interface HookedResult extends HookedCall {
  result: string;
  /** Null if the call succeeded, and otherwise a code such as `failed` or `timeout`. */
  error: string | null;
  /** Set if a script made the call. The result then goes to that script, which parses it, and to no model. */
  parentCallId?: string;
}

export interface MessageDecision {
  /** Answers in the model's place. No model ever sees the exchange. */
  reply?: string;
  /** Hands the conversation to staff, for this reason. The model then hears of the exchange after a release. */
  handoff?: string;
}

export interface PrepareDecision {
  /** These three can only narrow the agent's lists. */
  tools?: readonly string[];
  knowledge?: readonly string[];
  agents?: readonly string[];
  /** A configured model's name. */
  model?: string;
  /** Over the agent's own, key by key. */
  settings?: ModelSettings;
  /** A label by which runs and usage can be compared. */
  variant?: string;
}

export interface CallDecision {
  /** The call does not run, and the model is given this reason. */
  refuse?: string;
  /** With true, the call waits for a decision. */
  approval?: boolean;
}

export interface ResultDecision {
  /** Is stored and shown in the result's place. */
  result?: string;
}

export interface ReplyDecision {
  /** Is shown in the text's place. */
  text?: string;
  /** Sends an answer back to the model with this reason, twice at most. Text beside a call is withheld. */
  retry?: string;
}

/** Your code at points of an agent's loop. What one decides is stored, and stands through any wait, crash or deploy. */
export interface AgentHooks {
  /** First, for a user's message. */
  message?: (message: { text: string }, run: RunContext) => Decided<MessageDecision>;
  /** Once a run, before the model is asked. */
  prepare?: (run: RunContext) => Decided<PrepareDecision>;
  /** For a call that has passed AgentCore's own checks, before any approval. */
  call?: (call: HookedCall, run: RunContext) => Decided<CallDecision>;
  /** Before the result of a call that ran is stored. */
  result?: (result: HookedResult, run: RunContext) => Decided<ResultDecision>;
  /** For any text of the model's, before a user sees it. The agent's text then streams only once it has passed. */
  reply?: (reply: { text: string }, run: RunContext) => Decided<ReplyDecision>;
}

export type AgentFunctions = AgentHooks & { prompt?: PromptFunction };
export type FunctionName = keyof AgentFunctions;
