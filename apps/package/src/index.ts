// What the package exports. Each is a promise for good.
/** Zod 4, for a tool's `parameters`. */
export { z } from 'zod';
export { AgentCoreModule, type AgentCoreModuleOptions } from './agent-core.module.js';
export { AgentCoreService } from './agent-core.service.js';
export { createAgentCore } from './create-agent-core.js';
export type {
  AgentCoreOptions,
  AgentCoreServer,
  EndUserDetails,
  RunRequest,
  RunResult,
  Started,
  StartRequest,
  Token,
  TokenRequest,
} from './server.types.js';
export { type AgentCoreConfig, defineConfig, defineTool, defineWorkflow } from './define.js';
export type { AgentHooks, Flow, RunContext, Workflow } from '#config';
export type { ToolFile, ToolFiles } from '#files';
export type { CodeTool, ToolContext } from '#tools';
// Not through the library's index, which would load the whole server into every config file.
// eslint-disable-next-line no-restricted-imports
export { Tool } from '../../../libs/tools/src/tool.decorator.js';
