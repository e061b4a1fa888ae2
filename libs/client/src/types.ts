import type * as Server from './server.types.js';
import type { Page } from './transport.js';

/** A value as it arrives in JSON, where a time is a string. */
type Json<T> = T extends Date ? string : keyof T extends never ? T : { [Key in keyof T]: Json<T[Key]> };

export type Reply<Dto> = Promise<Json<Dto>>;
export type List<Dto> = Promise<Page<Json<Dto>>>;
/** Every filter of a list is optional, and its cursor is a page's `next`. */
export type Query<Dto = Server.PageQuery> = Partial<Omit<Dto, 'cursor'>> & { cursor?: string };

/** One conversation. An end user gets none of its settings but `name`. */
export type Session = Json<Server.SessionDto>;

/** A run's status and outcome. An end user gets no tokens and no cost. */
export type Run = Json<Server.RunStatusDto>;

/** A stored entry of a run's trace, told apart by `step_type`. An end user's `payload` is cut to what they may see. */
export type Step<Type extends Server.StepType = Server.StepType> = {
  [Each in Type]: { seq: number; step_type: Each; payload: Server.StepPayloads[Each]; occurred_at: string };
}[Type];

/** A frame of a run's stream, told apart by `event`: a step, a piece of the model's reply, or `done`. */
export type RunEvent =
  | { [Type in Server.StepType]: { id: string; event: Type; data: Step<Type> } }[Server.StepType]
  | Exclude<Server.ShownFrame, { event: Server.StepType | 'heartbeat' }>;

/** A frame of a session's events. `ready` comes first on each connection. */
export type SessionEvent = Exclude<Server.SessionEvent, { event: 'heartbeat' }>;

/** A stored message, in the shape of the AI SDK's `UIMessage`. */
export type ChatMessage = Server.UiMessage;
export type ChatPart = ChatMessage['parts'][number];

/** What `useChat` posts. */
export interface ChatRequest {
  id: string;
  messages: Pick<ChatMessage, 'id' | 'role' | 'parts'>[];
  trigger?: 'submit-message' | 'regenerate-message';
  /** The message's own id, for an edit. */
  messageId?: string;
  tools?: Record<string, { description: string; parameters?: object }>;
  context?: object;
}

/** A call that waits for a decision. */
export type Approval = Json<Server.ApprovalDto>;
