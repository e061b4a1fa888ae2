import { Inject, Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import type { CodeTool } from '#tools';
// eslint-disable-next-line no-restricted-imports -- as in index.ts
import { toolsOf } from '../../../libs/tools/src/tool.decorator.js';
import { createAgentCore } from './create-agent-core.js';
import type { AgentCoreOptions, AgentCoreServer } from './server.types.js';

export const OPTIONS = Symbol('AgentCore options');

/** The one server of a Nest host, with the `@Tool()` methods of the host's providers. */
@Injectable()
export class HostedServer {
  /** Set once it has started. */
  running?: AgentCoreServer;
  private starting?: Promise<AgentCoreServer>;

  constructor(
    @Inject(OPTIONS) private readonly options: AgentCoreOptions,
    private readonly discovery: DiscoveryService,
  ) {}

  /** Whoever needs it first starts it, which may be a provider's own `onModuleInit`. */
  started(): Promise<AgentCoreServer> {
    return (this.starting ??= this.start());
  }

  private async start(): Promise<AgentCoreServer> {
    const { config = {}, env } = this.options;
    const codeTools = [...(config.codeTools ?? []), ...this.hostsTools()];
    return (this.running = await createAgentCore({ config: { ...config, codeTools }, env }));
  }

  private hostsTools(): CodeTool[] {
    const wrappers = new Map(this.discovery.getProviders().map((wrapper) => [wrapper.instance as unknown, wrapper]));
    return [...wrappers].flatMap(([provider, wrapper]) => {
      const tools = toolsOf(provider);
      if (!tools.length || (wrapper.isDependencyTreeStatic() && !wrapper.isTransient)) return tools;
      throw new Error(
        `${String(wrapper.name)} has a @Tool(), so it must be a singleton: a call is made outside any request.`,
      );
    });
  }
}
