import type { IncomingMessage, ServerResponse } from 'node:http';
import { type DynamicModule, Inject, Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DiscoveryModule, DiscoveryService, HttpAdapterHost } from '@nestjs/core';
import type { CodeTool } from '#tools';
// eslint-disable-next-line no-restricted-imports -- as in index.ts
import { toolsOf } from '../../../libs/tools/src/tool.decorator.js';
import { createAgentCore } from './create-agent-core.js';
import type { AgentCoreOptions, AgentCoreServer } from './server.types.js';

const OPTIONS = Symbol('AgentCore options');

/** What `AgentCoreModule.forRoot` is given. */
export interface AgentCoreModuleOptions extends AgentCoreOptions {
  /** Where to serve it, such as `/agent`. The host's global prefix is not added. */
  path: string;
}

/** AgentCore inside your own Nest app, with the `@Tool()` methods of its providers. It runs in a Nest context of its own. */
@Module({})
export class AgentCoreModule implements OnApplicationBootstrap, OnModuleDestroy {
  private server?: AgentCoreServer;

  constructor(
    @Inject(OPTIONS) private readonly options: AgentCoreModuleOptions,
    private readonly discovery: DiscoveryService,
    host: HttpAdapterHost,
  ) {
    const path = `/${options.path.replace(/^\/|\/$/g, '')}`;
    if (path === '/')
      throw new Error("AgentCoreModule needs a path of its own, such as /agent: at / it would hide the host's routes.");
    // Now, and so before the host's own middleware and body parsers. An app without HTTP runs only the worker.
    host.init$.subscribe(() => {
      host.httpAdapter?.use(path, (request: IncomingMessage, response: ServerResponse) =>
        this.serve(request, response),
      );
    });
  }

  /** Import this once, in any module. */
  static forRoot(options: AgentCoreModuleOptions): DynamicModule {
    return {
      module: AgentCoreModule,
      imports: [DiscoveryModule],
      providers: [{ provide: OPTIONS, useValue: options }],
    };
  }

  async onApplicationBootstrap(): Promise<void> {
    const { config = {}, env } = this.options;
    const codeTools = [...(config.codeTools ?? []), ...this.hostsTools()];
    this.server = await createAgentCore({ config: { ...config, codeTools }, env });
  }

  /** The first step of a shutdown, so that running tools still have the host's connections. */
  async onModuleDestroy(): Promise<void> {
    await this.server?.close();
  }

  private serve(request: IncomingMessage, response: ServerResponse): void {
    if (this.server) this.server.handler(request, response);
    else response.writeHead(503).end();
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
