import type { AgentCoreOptions, AgentCoreServer } from './server.types.js';

/** Starts AgentCore inside your own process. It opens no HTTP port, reads no signal and never exits. A bad setting rejects. */
export async function createAgentCore(options: AgentCoreOptions): Promise<AgentCoreServer> {
  // Loads Node's own fetch. If our undici came first, it would make itself the dispatcher of the host's.
  void new Headers();
  // Not at the top, since config files import the package too, and must not wait for the whole server to load.
  const { startEmbedded } = await import('./start-embedded.js');
  return startEmbedded(options);
}
