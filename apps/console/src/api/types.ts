// The console's names for what the client gives.
import type { AgentCore, Page, Step } from 'agentcore/client';

type ItemOf<List extends (...args: never[]) => Promise<Page<unknown>>> = Awaited<ReturnType<List>>['items'][number];

export type { Step };
export type Account = Awaited<ReturnType<AgentCore['auth']['me']>>;
export type Model = ItemOf<AgentCore['models']['list']>;
export type Tool = ItemOf<AgentCore['tools']['list']>;
export type Agent = ItemOf<AgentCore['agents']['list']>;
export type ApiKey = ItemOf<AgentCore['apiKeys']['list']>;
export type Approval = ItemOf<AgentCore['approvals']['list']>;
export type EndUser = ItemOf<AgentCore['endUsers']['list']>;
export type Tenant = ItemOf<AgentCore['tenants']['list']>;
export type Workflow = ItemOf<AgentCore['workflows']['list']>;
export type Schedule = ItemOf<AgentCore['schedules']['list']>;
export type Delivery = ItemOf<AgentCore['webhooks']['deliveries']>;
export type Usage = ItemOf<AgentCore['usage']['list']>;
export type KnowledgeDocument = ItemOf<AgentCore['knowledge']['list']>;

/** A run as its session lists it. */
export type Run = ItemOf<AgentCore['sessions']['runs']>;
/** A run with its outcome and cost. */
export type RunSummary = ItemOf<AgentCore['runs']['list']>;
export type RunStatus = Run['status'];
export type Attachment = NonNullable<Run['attachments']>[number];
export type Citation = RunSummary['citations'][number];

/** Only an end user gets a session without its settings, and the console is for accounts. */
export type Session = Required<Awaited<ReturnType<AgentCore['sessions']['get']>>>;
export type Settings = Pick<Session, 'system_prompt' | 'tools_enabled' | 'model' | 'grounding' | 'memory'>;

type CallReceipt = Step<'tool_call'>['payload']['provenance'][number];
/** A value of a call or an answer, and where it came from. Only a call's has a `path`. */
export type Receipt = Omit<CallReceipt, 'path'> & { path?: string };
export type Source = NonNullable<Receipt['source']>;
