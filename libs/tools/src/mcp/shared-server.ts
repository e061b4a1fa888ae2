import type { Config, McpServerConfig } from '#config';
import type { Outbound } from '#outbound';
import type { Log } from '#telemetry';
import { McpServer } from './mcp-server.js';
import { McpTools, type Registry } from './mcp-tools.js';

/** An MCP server that all users reach through one connection, with its tools. */
export class SharedServer extends McpTools {
  readonly server: McpServer;

  constructor(
    name: string,
    declared: McpServerConfig,
    registry: Registry,
    config: Config,
    outbound: Outbound,
    log: Log,
  ) {
    super(name, declared, registry, config, log, (...call) => this.server.call(...call));
    this.server = new McpServer(declared, config, outbound, log, (list) => this.update(list));
  }
}
