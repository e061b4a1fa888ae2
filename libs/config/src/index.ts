export { builtFile } from './built-file.js';
export { Config, ConfigModule, type FullSettings } from './config.js';
export type { ConfigFile, WrittenConfig } from './config-schema.js';
export {
  type Env,
  httpUrl,
  LEAST_CONTEXT_TOKENS,
  REASONING_EFFORTS,
  type ReasoningEffort,
  type Variables,
} from './env.js';
export { isHeldModelName, isSdkModel, type ModelChoice, type ModelConfig, type SdkLanguageModel } from './models.js';
export type { ModelSettings } from './model-settings.js';
export { JsonDocument } from './json-document.js';
export { loadConfig, loadProjectConfig, loadSettings } from './load-config.js';
export type { OpenApiConfig } from './openapi.js';
export type {
  ClientToolConfig,
  HttpToolConfig,
  McpCommandConfig,
  McpServerConfig,
  McpUrlConfig,
} from './outside-tools.js';
export { VERSION } from './version.js';
export { type AgentDefinition, GET_RUN } from './agents.js';
export type { ToolPolicy } from './tool-policy.js';
export { CodeDocument } from './code-document.js';
export { CONFIG_PATHS, readConfig } from './config-module.js';
export { FILES_READ, readTextFile } from './text-file.js';
export { WEBHOOK_EVENTS, WEBHOOK_TOPIC_PREFIX, type WebhookConfig, type WebhookEvent } from './webhooks.js';
export { DECISIONS, MAX_VARIANT_LENGTH } from './functions.js';
export type * from './functions.types.js';
export type { Redaction } from './redaction.js';
export { isOutputSchema, modelsSchemaOf, type RevivedType } from './zod-schema.js';
export type { ConnectionConfig } from './connection-schema.js';
export { discoveredAt } from './connections.js';
export { isListedIn } from './tool-lists.js';
export { type Skill, SKILL_FILE, type SkillTexts } from './skills.js';
export { agentNameOf, workflowIn } from './workflows.js';
export type * from './workflow.types.js';
export { blankerOf } from './secrets.js';
