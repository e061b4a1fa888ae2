import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { Config } from '#config';
import { StartError } from '#core';
import { KnowledgeSearch } from '#knowledge';
import { Outbound } from '#outbound';
import { Log } from '#telemetry';
import { type CodeTool, defineCodeTool } from './code-tool.js';
import { defineHandOff } from './hand-off.js';
import { defineHttpTool } from './http-tool.js';
import { defineSearchTool } from './search-tool.js';
import { placeIn } from './start-checks.js';
import { toolsOf } from './tool.decorator.js';
import type { ToolDefinition } from './tool.types.js';
import { defineAgentTool, defineClientTool } from './waiting-tools.js';

/** The tools in code and in the config file. Unlike an MCP server's, they are all known at the start. */
@Injectable()
export class FixedTools {
  readonly byName = new Map<string, ToolDefinition>();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly config: Config,
    private readonly outbound: Outbound,
    private readonly knowledge: KnowledgeSearch,
    private readonly log: Log,
  ) {}

  async define(): Promise<void> {
    for (const tool of this.discover()) this.add(defineCodeTool(tool, () => '@Tool'));
    for (const [index, tool] of this.config.file.codeTools.entries()) {
      const place = (): string => this.config.placeOf(['codeTools', index]);
      if (this.isTaken(tool.name)) throw new StartError(`${place()}: two tools are named ${tool.name}. Rename one.`);
      this.add(defineCodeTool(tool as CodeTool, place));
    }
    this.addHttpTools();
    this.addWaitingTools();
    this.addSearchTools();
    // Only then, since a team may have had a tool of that name.
    if ([...this.config.agents.values()].some(({ handoff }) => handoff)) this.add(defineHandOff());
    await this.addOpenApiTools();
  }

  isTaken(name: string): boolean {
    return this.byName.has(name) || name === 'ask_user';
  }

  private addHttpTools(): void {
    for (const [name, declared] of Object.entries(this.config.file.httpTools)) {
      const place = (...keys: string[]): string => placeIn(this.config, 'httpTools', name, ...keys);
      if (this.isTaken(name)) throw new StartError(`${place()} has the name of a built-in tool. Rename it.`);
      if (declared.callback && !this.config.env.PUBLIC_URL)
        throw new StartError(`${place('callback')} needs PUBLIC_URL, the address at which its service can call back.`);
      this.add(defineHttpTool(name, declared, () => place('parameters'), this.outbound));
    }
  }

  private addWaitingTools(): void {
    for (const [name, declared] of Object.entries(this.config.file.clientTools)) {
      const place = (...keys: string[]): string => placeIn(this.config, 'clientTools', name, ...keys);
      if (this.isTaken(name)) throw new StartError(`${place()} has the name of another tool. Rename it.`);
      this.add(defineClientTool(name, declared, () => place('parameters')));
    }
    // For every agent, since a run that is under way may list one that the config no longer does.
    for (const agent of this.config.agents.values()) this.add(defineAgentTool(agent));
  }

  private addSearchTools(): void {
    for (const base of Object.keys(this.config.file.knowledge)) {
      const tool = defineSearchTool(base, this.knowledge, this.config);
      if (this.isTaken(tool.name))
        throw new StartError(
          `${placeIn(this.config, 'knowledge', base)} would make a second tool ${tool.name}. Rename it.`,
        );
      this.add(tool);
    }
  }

  private async addOpenApiTools(): Promise<void> {
    for (const [name, declared] of Object.entries(this.config.file.openapi)) {
      const { defineOpenApiTools } = await import('./openapi/openapi-tools.js');
      for (const tool of defineOpenApiTools(name, declared, this.config, this.outbound, this.log)) this.add(tool);
    }
  }

  private add(tool: ToolDefinition): void {
    if (!/^[\w-]{1,64}$/.test(tool.name))
      throw new StartError(`Rename the tool "${tool.name}": a name is 1 to 64 letters, digits, "_" or "-".`);
    if (this.isTaken(tool.name)) throw new StartError(`Two tools are named ${tool.name}. Rename one.`);
    this.byName.set(tool.name, tool);
  }

  private discover(): CodeTool[] {
    const providers = new Set<unknown>(this.discovery.getProviders().map(({ instance }): unknown => instance));
    return [...providers].flatMap(toolsOf);
  }
}
