import type { z } from 'zod';
import { type ApprovalFunction, modelsSchemaOf } from '#config';
import { messageOf, StartError } from '#core';
import type { JsonSchema } from '#llm';
import { asResultText } from './as-json.js';
import type { Place } from './json-schema.js';
import { TOO_SLOW, withTimeLimit } from './time-limit.js';
import { ToolFailure } from './tool-failure.js';
import type { ToolContext, ToolDefinition } from './tool.types.js';
import { describeIssues, revived } from './zod-values.js';

/** All that describes a tool in code, but for what it does. */
export interface ToolOptions<Schema extends z.ZodObject = z.ZodObject> {
  /** 1 to 64 letters, digits, `_` or `-`. */
  name: string;
  /** What the model is told of it. */
  description: string;
  /** It types the arguments, checks them, and is shown to the model. */
  parameters: Schema;
  /** Whether a call that a crash cut off may be started again. By default it may not. */
  idempotent?: boolean;
  /** Seconds. By default `TOOL_TIMEOUT`. */
  timeout?: number;
  /** Whether a call waits for a decision: always, when its arguments fit a JSON Schema, or when your function says so. */
  approval?: boolean | { when: Record<string, unknown> } | ApprovalFunction<z.output<NoInfer<Schema>>>;
  /** Who decides in an agent's session. By default `staff`. */
  approver?: 'staff' | 'user';
  /** Parameters that the server fills in, and the model can't. */
  bind?: {
    [Name in keyof NoInfer<Schema>['shape']]?:
      'end_user.id' | 'end_user.tenant' | `end_user.${'attributes' | 'private'}.${string}`;
  };
  /** One of the config's `connections`. The tool gets its user's credential as `accessToken`. */
  connection?: string;
  /** Whether the end user sees the arguments and the result. */
  visible?: boolean;
  /** Where the value at a JSON Pointer must come from: `user`, `staff`, `system`, `memory`, `file`, `knowledge` or a tool's name. */
  sources?: Record<`/${string}`, string[]>;
  /** Whether the conversation goes on while a call waits for its approval. */
  background?: boolean;
}

/** A tool in code. */
export interface CodeTool<Schema extends z.ZodObject = z.ZodObject> extends ToolOptions<Schema> {
  /**
   * Gives a string, or any value to be sent as JSON. If it throws, the model is told the error's message, and unless the
   * tool is idempotent the run won't repeat that call. So to refuse a call that may be tried again, return the reason.
   */
  run(args: z.output<Schema>, context: ToolContext): unknown;
}

export function defineCodeTool(tool: CodeTool, place: Place): ToolDefinition {
  const { parameters: schema, idempotent = false, bind, approval, ...options } = tool;
  const parameters = toJsonSchema(tool, place);
  const findProblem = (args: unknown): string | undefined => {
    try {
      const { error } = schema.safeParse(revived(schema, args));
      return error && describeIssues(error, 'arguments');
    } catch {
      // A check that is async, or that throws, is left to the call, which can wait and fail.
      return undefined;
    }
  };
  const parse = (args: unknown): Promise<z.ZodSafeParseResult<Record<string, unknown>>> =>
    schema.safeParseAsync(revived(schema, args));
  const askWithParsed =
    (ask: ApprovalFunction): ApprovalFunction =>
    async (args, run) => {
      const { data } = await parse(args);
      // An async check has failed, and might pass when the call starts.
      return data ? ask(data, run) : true;
    };
  return {
    ...options,
    approval: typeof approval === 'function' ? askWithParsed(approval) : approval,
    idempotent,
    bind: bind as ToolDefinition['bind'],
    parameters,
    findProblem: withTimeLimit(parameters, findProblem, TOO_SLOW),
    async run(args, context): Promise<string> {
      const { data, error } = await parse(args);
      if (error) throw new ToolFailure('none', `its arguments are invalid. ${describeIssues(error, 'arguments')}`);
      const result = await tool.run(data, context);
      return asResultText(result);
    },
  };
}

function toJsonSchema({ name, parameters }: CodeTool, place: Place): JsonSchema {
  try {
    return modelsSchemaOf(parameters);
  } catch (error) {
    throw new StartError(`${place()}: the parameters of ${name} can't be shown to a model: ${messageOf(error)}.`);
  }
}
