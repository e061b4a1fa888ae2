// The console's names for what the client gives.
import type { AgentCore, Page, Session as AnySession, Step } from 'agentcore/client';

type ItemOf<List extends (...args: never[]) => Promise<Page<unknown>>> = Awaited<ReturnType<List>>['items'][number];

export type { Step };
export type Account = Awaited<ReturnType<AgentCore['auth']['me']>>;
export type Model = ItemOf<AgentCore['models']['list']>;
export type Tool = ItemOf<AgentCore['tools']['list']>;
export type ApiKey = ItemOf<AgentCore['apiKeys']['list']>;
export type Run = ItemOf<AgentCore['sessions']['runs']>;
export type RunStatus = Run['status'];

/** Only an end user gets a session without its settings, and the console is for accounts. */
export type Session = Required<AnySession>;
export type Settings = Pick<Session, 'system_prompt' | 'tools_enabled' | 'model' | 'grounding' | 'memory'>;

/** One entry of a call's `provenance`. */
export type Receipt = Step<'tool_call'>['payload']['provenance'][number];
export type Source = NonNullable<Receipt['source']>;
