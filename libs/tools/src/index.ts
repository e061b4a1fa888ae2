export { WebTools } from './builtin/web.tools.js';
export { offerTool, type ReadCall, readCall } from './call-envelope.js';
export { probeMcpServer } from './mcp/probe.js';
export { type Asker, MAX_SCHEMA_BYTES, SchemaChecker } from './schema-checker.js';
export { Tool, type ToolOptions } from './tool.decorator.js';
export type { ToolContext, ToolDefinition } from './tool.types.js';
export { ToolRegistry } from './tool-registry.js';
export { BUILT_IN_TOOLS, ToolsModule } from './tools.module.js';
