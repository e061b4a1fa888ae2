// What `agentcore/client` exports. Each is a promise for good. It runs in browsers, so it takes only types from the server.
export { AgentCore } from './agent-core.js';
export { ChatHistory, type ChatState } from './chat-history.js';
export { AgentCoreError } from './error.js';
export { fetchWithToken } from './fetch-with-token.js';
export { PlainWords } from './plain-words.js';
export { confirmSignIn, signIn } from './sign-in.js';
export type { ClientOptions, Page } from './transport.js';
export type { Approval, ChatMessage, ChatPart, Run, RunEvent, Session, Step } from './types.js';
