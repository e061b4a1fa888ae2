import { SetMetadata } from '@nestjs/common';
import { MetadataScanner } from '@nestjs/core';
import type { z } from 'zod';
import type { CodeTool, ToolOptions } from './code-tool.js';
import type { ToolContext } from './tool.types.js';

const TOOL_METADATA = Symbol('tool');

type ToolMethod<Args = unknown> = (args: Args, context: ToolContext) => unknown;

type ToolDecorator<Args> = <Method extends ToolMethod<Args>>(
  target: object,
  key: string,
  descriptor: TypedPropertyDescriptor<Method>,
) => void;

/** Makes a Nest provider's method a tool. It takes the keys of `defineTool`, and the method is the tool's `run`. */
export function Tool<Schema extends z.ZodObject>(options: ToolOptions<Schema>): ToolDecorator<z.output<Schema>> {
  return SetMetadata(TOOL_METADATA, options);
}

/** The tools that a provider's methods make. */
export function toolsOf(provider: unknown): CodeTool[] {
  if (!provider || typeof provider !== 'object') return [];
  return new MetadataScanner().getAllMethodNames(Object.getPrototypeOf(provider) as object).flatMap((key) => {
    const method = (provider as Record<string, ToolMethod | undefined>)[key];
    const options =
      typeof method === 'function' && (Reflect.getMetadata(TOOL_METADATA, method) as ToolOptions | undefined);
    return options ? { ...options, run: method.bind(provider) } : [];
  });
}
