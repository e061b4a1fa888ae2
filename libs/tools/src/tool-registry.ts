import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';
import { Config } from '#config';
import { StartError } from '#errors';
import { StopBudget } from '#platform';
import { defineHttpTool } from './http-tool.js';
import { defineTool, TOOL_METADATA, type ToolMethod, type ToolOptions } from './tool.decorator.js';
import type { ToolDefinition } from './tool.types.js';

/** Every tool that this server has. */
@Injectable()
export class ToolRegistry implements OnModuleInit {
  private readonly tools = new Map<string, ToolDefinition>();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
    private readonly config: Config,
    private readonly stopBudget: StopBudget,
  ) {}

  onModuleInit(): void {
    const { httpTools, tools: overrides } = this.config.file;
    for (const tool of this.discover()) this.add(tool);
    for (const [name, declared] of Object.entries(httpTools)) {
      if (this.isTaken(name))
        throw new StartError(`CONFIG_FILE: httpTools.${name} has the name of a built-in tool. Rename it.`);
      this.add(defineHttpTool(name, declared));
    }
    for (const [name, override] of Object.entries(overrides)) {
      const tool = this.find(name);
      if (!tool) throw new StartError(`CONFIG_FILE: tools.${name} is not the name of a tool.`);
      this.tools.set(name, { ...tool, ...override });
    }
  }

  find(name: string): ToolDefinition | undefined {
    return this.tools.get(name);
  }

  all(): ToolDefinition[] {
    return [...this.tools.values()].sort((a, b) => a.name.localeCompare(b.name, 'en'));
  }

  private isTaken(name: string): boolean {
    return this.tools.has(name) || name === 'ask_user';
  }

  private add(tool: ToolDefinition): void {
    if (!/^[\w-]{1,64}$/.test(tool.name))
      throw new StartError(`Rename the tool "${tool.name}": a name is 1 to 64 letters, digits, "_" or "-".`);
    if (this.isTaken(tool.name)) throw new StartError(`Two tools are named ${tool.name}. Rename one.`);
    this.tools.set(tool.name, tool);
    this.stopBudget.allow(tool.timeout ?? this.config.env.TOOL_TIMEOUT);
  }

  private discover(): ToolDefinition[] {
    const providers = new Set(
      this.discovery.getProviders().map(({ instance }) => instance as Record<string, ToolMethod> | null),
    );
    return [...providers].flatMap((provider) => {
      if (!provider || typeof provider !== 'object') return [];
      return this.scanner.getAllMethodNames(Object.getPrototypeOf(provider) as object).flatMap((key) => {
        const method = provider[key];
        const options =
          typeof method === 'function' && (Reflect.getMetadata(TOOL_METADATA, method) as ToolOptions | undefined);
        return options ? defineTool(options, method.bind(provider)) : [];
      });
    });
  }
}
