export { Config, ConfigModule } from './config.js';
export type { ConfigFile, ModelConfig } from './config-schema.js';
export type { Env, Variables } from './env.js';
export { loadConfig } from './load-config.js';
export type { HttpToolConfig, McpCommandConfig, McpServerConfig, McpUrlConfig } from './outside-tools.js';
export { VERSION } from './version.js';
export type { AgentDefinition } from './agents.js';
export type { ToolPolicy } from './tool-policy.js';
