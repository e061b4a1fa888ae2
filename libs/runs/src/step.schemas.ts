// What each step holds. Its type and its place in the API's reference both come from here.
import { z } from 'zod';

const TOOL_ERROR_CODES = [
  'unknown_tool',
  'invalid_arguments',
  'assumed',
  'ungrounded',
  'untrusted_source',
  'refused',
  'repeated',
  'timeout',
  'failed',
  'denied',
  'cancelled',
  'outcome_unknown',
  'pending',
] as const;

const text = z.string();
const count = z.int();
const yes = z.literal(true).optional();
const call = {
  call_id: text,
  name: text,
  /** The call of `run_code` whose script made this one. */
  parent_call_id: text.optional(),
  /** The name of the workflow's step that it is. */
  step: text.optional(),
};
const values = z.record(text, z.unknown());

/** A tool's policy as it applied to one call. It is stored, so that a replay shows what the live stream did. */
const policy = {
  /** Who decides. Only for a call that asks, in an agent's session. */
  approver: z.enum(['staff', 'user']).optional(),
  /** The end user may see the arguments and the result. */
  visible: yes,
  /** The arguments that the server filled in. */
  bound: z.array(text).optional(),
  /** Those of them that came from what is private, and so reach no end user and no webhook. */
  private: z.array(text).optional(),
};

/** The source's own spelling of the value, if that differs. */
const spelling = { text: text.optional() };
const source = z
  .union([
    // With no `run_id` the message is this run's. With a `seq` the user's words are the result of a client tool.
    z.object({ kind: z.literal('user'), run_id: text.optional(), seq: count.optional(), ...spelling }),
    z.object({ kind: z.enum(['tool_result', 'knowledge']), run_id: text, seq: count, ...spelling }),
    // A reply of staff's or, with a `seq`, the arguments that they approved a call with.
    z.object({ kind: z.literal('staff'), run_id: text, seq: count.optional(), ...spelling }),
    z.object({ kind: z.literal('file'), file_id: text, ...spelling }),
    z.object({ kind: z.literal('memory'), memory_id: text, ...spelling }),
    z.object({ kind: z.enum(['system', 'schema']), ...spelling }),
  ])
  .nullable();

/** An identifier or figure in a call's arguments, at a JSON Pointer, and where it came from. */
export const RECEIPT = z.object({ path: text, value: text, source });
/** The same in an answer, from `start` up to `end` in UTF-16 units. */
export const ANSWER_RECEIPT = z.object({ value: text, start: count, end: count, source });
/** A passage of a knowledge base that an answer cites as `[ref]`. */
export const CITATION = z.object({ ref: text, document_id: text, title: text, url: text.nullable() });

/** A file of a message. It is still listed once the file has been deleted. */
export const ATTACHMENT = z.object({ id: text, name: text, media_type: text });

/** The files that tools have made for the user. */
const made = { attachments: z.array(ATTACHMENT).optional() };
const names = z.array(text).optional();

export const PAYLOADS = {
  /** What one of the team's functions changed. It has the keys that the function gave. */
  hook: z.object({
    hook: z.enum(['message', 'prompt', 'prepare', 'call', 'approval', 'result', 'reply']),
    reply: text.optional(),
    handoff: text.optional(),
    /** The places of the turns that `message` took out of a stateless request's history. */
    dropped: z.array(count).optional(),
    /** It took out the user's own system message. */
    dropped_preface: yes,
    prompt: text.optional(),
    tools: names,
    knowledge: names,
    agents: names,
    model: text.optional(),
    settings: values.optional(),
    variant: text.optional(),
    call_id: text.optional(),
    name: text.optional(),
    refuse: text.optional(),
    approval: yes,
    result: text.optional(),
    text: text.optional(),
    retry: text.optional(),
  }),
  /** A message that joined the run. */
  user_message: z.object({
    content: text,
    /** What the team's `message` function answered to it. */
    reply: text.optional(),
    /** No model sees it. */
    turned_away: yes,
  }),
  memory_recall: z.object({ memory_ids: z.array(text) }),
  llm_call: z.object({
    iteration: count,
    model: text,
    content: text,
    tool_calls: z.array(text),
    tokens_used: count,
    input_tokens: count,
    reasoning_tokens: count,
    /** The parts of `input_tokens` that the provider read from its cache, and wrote to it. Each is unset if it is 0. */
    cached_tokens: count.optional(),
    cache_write_tokens: count.optional(),
    /** Unset if the model's price is unknown. */
    cost_usd: z.number().optional(),
    duration_ms: count,
    /** The model was cut off before it had finished. */
    truncated: yes,
    /** The text that did not pass its agent's checks. `content` is then empty. */
    withheld: text.optional(),
    /** The values without a source, for which that happened. */
    unsourced: z.array(text).optional(),
  }),
  llm_retry: z.object({ iteration: count, model: text, code: text, message: text }),
  needs_approval: z.object({
    ...call,
    arguments: values,
    provenance: z.array(RECEIPT),
    /** It is a `flow.approval`, and no tool's call. */
    of_workflow: yes,
    ...policy,
  }),
  approval: z.object({
    call_id: text,
    approved: z.boolean(),
    /** For the model. */
    reason: text.nullable(),
    /** For staff. */
    note: text.optional(),
    /** What staff put in the place of the call's own. */
    arguments: values.optional(),
    decided_by: text.optional(),
    /** Unset on the decisions of older releases. */
    decided_as: policy.approver,
  }),
  tool_call: z.object({
    ...call,
    arguments: values.nullable(),
    raw_arguments: text.optional(),
    thought: text.nullable(),
    grounding: text.nullable(),
    /** The tool is a client's. */
    client: yes,
    provenance: z.array(RECEIPT),
    ...policy,
  }),
  waiting: z.object({
    ...call,
    for: z.enum(['client', 'callback', 'agent', 'sign_in', 'sleep']),
    /** What its user is to sign in to, and where. */
    connection: text.optional(),
    url: text.optional(),
    /** The child run. */
    run_id: text.optional(),
    expires_at: text.optional(),
  }),
  /** The call that waited for that starts now. */
  signed_in: z.object({ call_id: text, connection: text }),
  tool_result: z.object({
    ...call,
    result: text,
    error: z.enum(TOOL_ERROR_CODES).nullable(),
    /** Whether the call had its effect: certainly not, as far as its tool says, or nobody can know. */
    outcome: z.enum(['none', 'done', 'unknown']),
    /** The values in a child's answer that had a source, as that spells them. */
    sourced: z.array(text).optional(),
    /** The passages that a child's answer cites. */
    citations: z.array(CITATION).optional(),
    /** That of the error which a workflow's step threw. */
    code: z.union([text, z.number()]).optional(),
    /** A child gave this as a question, and not as an answer. */
    is_question: yes,
    /** A skill's text is a source as the prompt is, and a script's result only for figures. */
    vouches: z.enum(['system', 'figures']).optional(),
    /** The base that was searched. */
    knowledge: text.optional(),
    duration_ms: count,
    /** The child run that gave this result, or the background call that will give the real one. */
    run_id: text.optional(),
    /** What that child, and its own children, used. */
    tokens_used: count.optional(),
    /** A client tool's result or error, as it was sent. */
    sent: z.union([z.object({ result: z.unknown() }), z.object({ error: text })]).optional(),
    visible: yes,
    ...made,
  }),
  run_resumed: z.object({ attempt: count }),
  final_answer: z.object({
    content: text,
    output: z.unknown().optional(),
    /** Staff have the conversation, so there is no answer. */
    unanswered: yes,
    truncated: yes,
    provenance: z.array(ANSWER_RECEIPT).optional(),
    citations: z.array(CITATION).optional(),
    ...made,
  }),
  needs_input: z.object({ question: text, provenance: z.array(ANSWER_RECEIPT).optional(), ...made }),
  run_failed: z.object({ code: text, message: text }),
  /** `partial` is what had been streamed of the reply that was cut off. */
  run_cancelled: z.object({ partial: text.optional() }),
};
