import type { RunContext, ToolPolicy } from '#config';
import type { ToolFiles } from '#files';
import type { JsonSchema } from '#llm';
import type { Arguments, RunOptions, ToolResult } from '#runs';

/** What a tool is told of its call. */
export interface ToolContext extends RunContext {
  /** The same for every start of one call, and for a later call that repeats one which may have acted. */
  idempotencyKey: string;
  /** Only for an HTTP tool with a callback. */
  callbackUrl?: string;
  /** For a tool with a `connection`: its user's own, or their tenant's. */
  accessToken?: string;
  /** Tells the user how the call is getting on. It is live, and not stored. */
  progress: (text: string) => void;
  files: ToolFiles;
}

/** What a tool gives when its service has taken the call, and will send the result later. */
export const ACCEPTED = Symbol('accepted');

/** What a tool's calls wait for. */
export type ToolWait =
  | { for: 'client' | 'callback' | 'sleep'; seconds: number }
  | { for: 'agent'; agent: string; version: string; options?: RunOptions };

/** A tool, whether it is written in code or declared in the config file. */
export interface ToolDefinition extends ToolPolicy {
  name: string;
  description: string;
  parameters: JsonSchema;
  /** Whether a call that was cut off may be started again. */
  idempotent: boolean;
  /** Seconds. Unset means `TOOL_TIMEOUT`. */
  timeout?: number;
  wait?: ToolWait;
  /** It acts with its user's credential for this. */
  connection?: string;
  /** Whether a call gives its conversation to staff, for the `reason` in its arguments. */
  handsOff?: boolean;
  /** Its calls run their `code`, which may make calls of its own. */
  isScript?: boolean;
  /** It is a step of a workflow's own: no service reads its arguments, and its errors go back as they are. */
  isWorkflowsOwn?: boolean;
  vouches?: ToolResult['vouches'];
  /** The knowledge base that it searches. */
  knowledge?: string;
  /** For a tool that sends one name in several places: what changes once these parameters are bound. */
  whenBinding?(names: string[]): Partial<ToolDefinition>;
  /** A field with a bound parameter's name, which the model would still set. */
  unboundNamesake?: string;
  /** Takes out what the model wrote in the other places of a bound parameter. */
  withoutNamesakes?(args: Arguments): Arguments;
  /** What is wrong with the arguments, in words for the model. */
  findProblem(args: Arguments): string | undefined;
  /** Gives the text for the model, who is shown an error's message too. A tool that only waits has none. */
  run?: (args: Arguments, context: ToolContext) => Promise<string | typeof ACCEPTED>;
}
