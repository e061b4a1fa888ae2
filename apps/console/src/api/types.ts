// The parts of /openapi.json that the console reads.

export interface Account {
  email: string;
  username: string | null;
}

export interface Model {
  name: string;
  default: boolean;
  offline: boolean;
}

export interface Tool {
  name: string;
  description: string;
  parameters: object;
  idempotent: boolean;
  approval: boolean;
}

export interface Settings {
  system_prompt: string | null;
  tools_enabled: string[];
  model: string | null;
  grounding: 'off' | 'declared' | 'verified';
  memory: boolean;
}

export interface Stored {
  id: string;
  created_at: string;
}

export type Session = Stored & Settings & { name: string | null };
export type Memory = Stored & { content: string };
export type ApiKey = Stored & { name: string };

export type RunStatus = 'queued' | 'running' | 'needs_approval' | 'completed' | 'needs_input' | 'failed' | 'cancelled';
export type Run = Stored & { status: RunStatus; user_message: string };

export type Source = { text?: string } & (
  | { kind: 'user'; run_id?: string }
  | { kind: 'tool_result'; run_id: string; seq: number }
  | { kind: 'memory'; memory_id: string }
  | { kind: 'system' }
  | { kind: 'schema' }
);

/** One entry of a call's `provenance`. */
export interface Receipt {
  path: string;
  value: string;
  source: Source | null;
}

interface OfCall {
  call_id: string;
  name: string;
}

interface Payloads {
  memory_recall: { memory_ids: string[] };
  llm_call: Record<'iteration' | 'tokens_used' | 'input_tokens' | 'reasoning_tokens' | 'duration_ms', number> & {
    model: string;
    content: string;
    tool_calls: string[];
  };
  llm_retry: { model: string; code: string; message: string };
  needs_approval: OfCall & { arguments: object; provenance: Receipt[] };
  approval: { call_id: string; approved: boolean; reason: string | null };
  tool_call: OfCall & {
    arguments: object | null;
    raw_arguments?: string;
    thought: string | null;
    grounding: string | null;
    provenance?: Receipt[];
  };
  tool_result: OfCall & { result: string; error: string | null; duration_ms: number };
  run_resumed: { attempt: number };
  final_answer: { content: string; output?: unknown; truncated?: true };
  needs_input: { question: string };
  run_failed: { code: string; message: string };
  run_cancelled: object;
}

export type Step<T extends keyof Payloads = keyof Payloads> = {
  [Type in T]: { seq: number; step_type: Type; payload: Payloads[Type]; occurred_at: string };
}[T];
