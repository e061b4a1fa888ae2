export { ModelServer, type Responder, Script, UTILITY_MODEL } from './model.server.js';
export { type Call, callTool, callTools, httpError, type Reply, say, toolCall, USAGE } from './replies.js';
export type { ModelRequest } from './request.js';
