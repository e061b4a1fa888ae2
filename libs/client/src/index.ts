// What `agentcore/client` exports. Each is a promise for good. It runs in browsers, so it takes only types from the server.
export { AgentCore } from './agent-core.js';
export { AgentCoreError } from './error.js';
export type { ClientOptions, Page } from './transport.js';
export type { Run, RunEvent, Session, Step } from './types.js';
