import type { Config } from '#config';

/** Whose memories are read, and whether those that private agents stored are among them. */
export interface MemoryReader {
  userId: string;
  seesPrivate: boolean;
}

/** With no agent it is an account's plain session. An agent that the config has lost may have been public. */
export function agentAsReader(userId: string, agent: string | null | undefined, { agents }: Config): MemoryReader {
  return { userId, seesPrivate: !agent || agents.get(agent)?.public === false };
}

/** An agent that the config has lost may have been private. */
export function storesPrivately(agent: string | null | undefined, { agents }: Config): boolean {
  return !!agent && !agents.get(agent)?.public;
}
