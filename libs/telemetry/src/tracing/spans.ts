// The names of the GenAI conventions and of Langfuse still change, so they stand in this file alone.

export type Attributes = Record<string, string | number | undefined>;

/** The run that a span belongs to. */
export interface TracedRun {
  id: string;
  user_id: string;
  session_id: string;
  request_id: string;
}

/** Something that has just ended. */
export interface Outcome {
  durationMs: number;
  /** A short stable word, if it failed. */
  error?: string | null;
  input?: unknown;
  output?: unknown;
}

export interface FinishedSpan extends Outcome {
  name: string;
  isClient?: boolean;
  attributes: Attributes;
}

export function runSpan(status: string, outcome: Outcome): FinishedSpan {
  const attributes = {
    ...operation('invoke_agent', 'agent'),
    'langfuse.observation.metadata.status': status,
    'agentcore.run.status': status,
  };
  return { ...outcome, name: 'invoke_agent', attributes };
}

export function chatSpan(
  model: string,
  usage: { input: number; output: number; cached: number } | undefined,
  outcome: Outcome,
): FinishedSpan {
  const attributes = {
    ...operation('chat', 'generation'),
    ...modelAttributes(model),
    'gen_ai.usage.input_tokens': usage?.input,
    'gen_ai.usage.cache_read.input_tokens': usage?.cached,
    'gen_ai.usage.output_tokens': usage?.output,
  };
  return { ...outcome, name: `chat ${model}`, isClient: true, attributes };
}

export function embeddingsSpan(model: string, outcome: Outcome): FinishedSpan {
  const attributes = { ...operation('embeddings', 'embedding'), ...modelAttributes(model) };
  return { ...outcome, name: `embeddings ${model}`, isClient: true, attributes };
}

export function toolSpan(name: string, callId: string, outcome: Outcome): FinishedSpan {
  const attributes = { ...operation('execute_tool', 'tool'), 'gen_ai.tool.name': name, 'gen_ai.tool.call.id': callId };
  return { ...outcome, name: `execute_tool ${name}`, attributes };
}

/** `show` turns an input or an output into the text that may leave this server. */
export function attributesOf(
  run: TracedRun,
  span: FinishedSpan,
  show: (content: unknown) => string | undefined,
): Attributes {
  return {
    ...span.attributes,
    'user.id': run.user_id,
    'session.id': run.session_id,
    'gen_ai.conversation.id': run.session_id,
    'agentcore.run.id': run.id,
    'agentcore.request.id': run.request_id,
    'langfuse.trace.metadata.request_id': run.request_id,
    'langfuse.observation.input': show(span.input),
    'langfuse.observation.output': show(span.output),
    'error.type': span.error ?? undefined,
  };
}

function operation(name: string, langfuseType: string): Attributes {
  return { 'gen_ai.operation.name': name, 'langfuse.observation.type': langfuseType };
}

// The provider names the API that was spoken, which is all that is known of a compatible server.
function modelAttributes(model: string): Attributes {
  return { 'gen_ai.provider.name': 'openai', 'gen_ai.request.model': model };
}
