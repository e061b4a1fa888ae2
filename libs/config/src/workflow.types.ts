import type { z } from 'zod';
import type { OwnJson, RunsEndUser } from './functions.types.js';

/** A value once it has been through JSON. */
export type AsJson<Value> = Value extends Date
  ? string
  : Value extends undefined | void
    ? null
    : Value extends object
      ? { [Key in keyof Value]: AsJson<Value[Key]> }
      : Value;

export interface StepContext {
  /** The same for every start of this step in this run. */
  idempotencyKey: string;
  /** Aborts on a timeout or a cancel. */
  signal: AbortSignal;
}

export interface StepOptions {
  /** Whether it may be started again after a crash has cut it off. By default it then throws `outcome_unknown`. */
  idempotent?: boolean;
  /** Seconds. By default `TOOL_TIMEOUT`. */
  timeout?: number;
}

/** What a workflow does its work with. Each name may be used once in a run, and its result is stored under it. */
export interface Flow {
  readonly runId: string;
  readonly endUser?: RunsEndUser;
  step<Result>(
    name: string,
    work: (context: StepContext) => Result,
    options?: StepOptions,
  ): Promise<AsJson<Awaited<Result>>>;
  /** It throws if the agent's run fails, or asks a question. */
  agent<Output = unknown>(
    name: string,
    agent: string,
    request: { message: string; schema?: z.ZodType<Output> | Record<string, unknown> },
  ): Promise<{ text: string; output: Output }>;
  /** Gives the result, parsed if it is JSON. */
  tool<Result = OwnJson>(name: string, tool: string, args?: Record<string, unknown>): Promise<Result>;
  /** `data` comes back as it was approved, which staff may have edited. */
  approval<Data extends object = Record<string, never>>(
    name: string,
    data?: Data,
  ): Promise<{ approved: boolean; reason: string | null; data: AsJson<Data> }>;
  sleep(name: string, seconds: number): Promise<void>;
}

export interface Workflow<Schema extends z.ZodType = z.ZodType> {
  /** 1 to 48 letters, digits, `_` or `-`. */
  name: string;
  description?: string;
  /** Without one it takes any JSON. */
  input?: Schema;
  /** It is run again from its start after each wait, so anything that acts or varies belongs in a step. */
  run(input: z.output<Schema>, flow: Flow): unknown;
}
