import type { IncomingMessage, ServerResponse } from 'node:http';
import { type DynamicModule, Inject, Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DiscoveryModule, HttpAdapterHost } from '@nestjs/core';
import { AgentCoreService } from './agent-core.service.js';
import { HostedServer, OPTIONS } from './hosted-server.js';
import type { AgentCoreOptions } from './server.types.js';

/** What `AgentCoreModule.forRoot` is given. */
export interface AgentCoreModuleOptions extends AgentCoreOptions {
  /** Where to serve it, such as `/agent`. The host's global prefix is not added. */
  path: string;
}

/** AgentCore inside your own Nest app, with the `@Tool()` methods of its providers. It runs in a Nest context of its own. */
@Module({})
export class AgentCoreModule implements OnApplicationBootstrap, OnModuleDestroy {
  constructor(
    @Inject(OPTIONS) options: AgentCoreModuleOptions,
    private readonly server: HostedServer,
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
      global: true,
      providers: [
        { provide: OPTIONS, useValue: options },
        HostedServer,
        {
          provide: AgentCoreService,
          inject: [HostedServer],
          useFactory: (server: HostedServer) => new AgentCoreService(() => server.started()),
        },
      ],
      exports: [AgentCoreService],
    };
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.server.started();
  }

  /** The first step of a shutdown, so that running tools still have the host's connections. */
  async onModuleDestroy(): Promise<void> {
    await this.server.running?.close();
  }

  private serve(request: IncomingMessage, response: ServerResponse): void {
    if (this.server.running) this.server.running.handler(request, response);
    else response.writeHead(503).end();
  }
}
