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

/** Starts AgentCore inside your own process. It opens no HTTP port, reads no signal and never exits. A bad setting rejects. */
export async function createAgentCore(options: AgentCoreOptions): Promise<AgentCoreServer> {
  // Loads Node's own fetch. If our undici came first, it would make itself the dispatcher of the host's.
  void new Headers();
  // Not at the top, since config files import the package too, and must not wait for the whole server to load.
  const { startEmbedded } = await import('./start-embedded.js');
  return startEmbedded(options);
}
