export { asMereText, withContext, withoutContext } from './context-block.js';
export { Embedder } from './embedder.js';
export { LlmModule } from './llm.module.js';
export { ModelCaller } from './model.caller.js';
export { ModelCatalog } from './model.catalog.js';
export { IMAGE_TOKENS, ModelFailure } from './model.types.js';
export type {
  AssistantMessage,
  FailedAttempt,
  JsonSchema,
  Message,
  Meter,
  ModelCall,
  ModelRequest,
  Opaque,
  Piece,
  Reply,
  Spend,
  ToolCall,
  ToolSpec,
} from './model.types.js';
export { isObject, itemsOf } from './loose-json.js';
export { Prices } from './prices.js';
export { portable } from './schema/portable.js';
export { mapSchemas, resolveReference } from './schema/schema-walk.js';
export { ModelDirectory } from './model.directory.js';
export type { Model } from './model.port.js';
export { ScriptedModel, type ScriptedReply } from './scripted.model.js';
