import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AgentCoreConfig } from './define.js';

/** What `createAgentCore` is given. */
export interface AgentCoreOptions {
  /** Its paths are relative to the working directory. */
  config: AgentCoreConfig;
  /** The settings, in place of `process.env`. */
  env?: Record<string, string | undefined>;
}

/** A running API and worker. */
export interface AgentCoreServer {
  /** Answers every request that it is given. `request.url` must have the mount path cut off, as Express does. */
  handler: (request: IncomingMessage, response: ServerResponse) => void;
  /** Lets running tools finish, hands the runs on, and closes every connection and timer. */
  close: () => Promise<void>;
}
