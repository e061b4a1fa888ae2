import { SetMetadata } from '@nestjs/common';
import { z } from 'zod';
import type { ToolPolicy } from '#config';
import { TOO_SLOW, withTimeLimit } from './time-limit.js';
import type { ToolContext, ToolDefinition } from './tool.types.js';

export const TOOL_METADATA = Symbol('tool');
const MOST_ISSUES_NAMED = 20;

export interface ToolOptions<Schema extends z.ZodObject = z.ZodObject>
  extends
    Pick<ToolDefinition, 'name' | 'description'>,
    Partial<Pick<ToolDefinition, 'idempotent' | 'timeout' | 'usesMemory'>>,
    ToolPolicy {
  parameters: Schema;
}

export type ToolMethod<Args = unknown> = (args: Args, context: ToolContext) => unknown;

type ToolDecorator<Args> = <Method extends ToolMethod<Args>>(
  target: object,
  key: string,
  descriptor: TypedPropertyDescriptor<Method>,
) => void;

/** Makes a provider's method a tool. A result that is not a string reaches the model as JSON. */
export function Tool<Schema extends z.ZodObject>(options: ToolOptions<Schema>): ToolDecorator<z.output<Schema>> {
  return SetMetadata(TOOL_METADATA, options);
}

export function defineTool({ parameters: schema, ...options }: ToolOptions, method: ToolMethod): ToolDefinition {
  const parameters = z.toJSONSchema(schema, { io: 'input' });
  delete parameters.$schema;
  const findProblem = (args: unknown): string | undefined =>
    schema
      .safeParse(args)
      .error?.issues.slice(0, MOST_ISSUES_NAMED)
      .map(({ path, message }) => `${path.join('.') || 'arguments'}: ${message}`)
      .join('; ');
  return {
    idempotent: false,
    ...options,
    parameters,
    findProblem: withTimeLimit(parameters, findProblem, TOO_SLOW),
    async run(args, context): Promise<string> {
      const result = await method(schema.parse(args), context);
      return typeof result === 'string' ? result : JSON.stringify(result ?? null);
    },
  };
}
