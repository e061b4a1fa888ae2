// What each step holds. Its type and its place in the API's reference both come from here.
import { z } from 'zod';
import { RUN_FAILURES, TOOL_ERRORS } from '#core';

const codesOf = <Code extends string>(meanings: Record<Code, string>): Code[] => Object.keys(meanings) as Code[];

const text = z.string();
const count = z.int();
const yes = z.literal(true).optional();
const call = {
  call_id: text.describe('The same in each step of one call.'),
  name: text.describe("The tool's."),
  parent_call_id: text.optional().describe('The call of `run_code` whose script made this one.'),
  step: text.optional().describe("The name of the workflow's step that it is."),
};
const values = z.record(text, z.unknown());

/** A tool's policy as it applied to one call. It is stored, so that a replay shows what the live stream did. */
const policy = {
  approver: z
    .enum(['staff', 'user'])
    .optional()
    .describe("Who decides. Only for a call that asks, in an agent's session."),
  visible: yes.describe('The end user may see the arguments and the result.'),
  bound: z.array(text).optional().describe('The arguments that the server filled in.'),
  private: z
    .array(text)
    .optional()
    .describe('Those of them that came from what is private, and so reach no end user and no webhook.'),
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

const made = { attachments: z.array(ATTACHMENT).optional().describe('The files that tools have made for the user.') };
const names = z.array(text).optional();

export const PAYLOADS = {
  hook: z
    .object({
      hook: z
        .enum(['message', 'prompt', 'prepare', 'call', 'approval', 'result', 'reply'])
        .describe('Which function it was.'),
      reply: text.optional(),
      handoff: text.optional(),
      dropped: z
        .array(count)
        .optional()
        .describe("The places of the turns that `message` took out of a stateless request's history."),
      dropped_preface: yes.describe("It took out the user's own system message."),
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
    })
    .describe("What one of the team's functions changed. It has the keys that the function gave."),
  user_message: z
    .object({
      content: text,
      reply: text.optional().describe("What the team's `message` function answered to it."),
      turned_away: yes.describe('No model sees it.'),
    })
    .describe('A message that joined the run.'),
  memory_recall: z.object({ memory_ids: z.array(text) }).describe('The memories that the model was given.'),
  llm_call: z
    .object({
      iteration: count.describe('Counts the replies of a run, from 0.'),
      model: text,
      content: text.describe('Its text.'),
      tool_calls: z.array(text).describe('The names of the tools that it calls.'),
      tokens_used: count.describe('Input and output together.'),
      input_tokens: count,
      reasoning_tokens: count,
      cached_tokens: count
        .optional()
        .describe(
          'The parts of `input_tokens` that the provider read from its cache, and wrote to it. Each is unset if it is 0.',
        ),
      cache_write_tokens: count.optional(),
      cost_usd: z.number().optional().describe("Unset if the model's price is unknown."),
      duration_ms: count,
      truncated: yes.describe('The model was cut off before it had finished.'),
      withheld: text.optional().describe("The text that did not pass its agent's checks. `content` is then empty."),
      unsourced: z.array(text).optional().describe('The values without a source, for which that happened.'),
    })
    .describe("A reply of the model's."),
  llm_retry: z
    .object({ iteration: count, model: text, code: text.describe('Why it failed.'), message: text })
    .describe('An attempt at a reply that failed.'),
  needs_approval: z
    .object({
      ...call,
      arguments: values,
      provenance: z.array(RECEIPT).describe('The receipts of its values.'),
      of_workflow: yes.describe("It is a `flow.approval`, and no tool's call."),
      ...policy,
    })
    .describe('A call that waits for a decision.'),
  approval: z
    .object({
      call_id: text,
      approved: z.boolean(),
      reason: text.nullable().describe('For the model.'),
      note: text.optional().describe('For staff.'),
      arguments: values.optional().describe("What staff put in the place of the call's own."),
      decided_by: text.optional().describe("The decider's id."),
      decided_as: policy.approver.describe('Unset on the decisions of older releases.'),
    })
    .describe('That decision.'),
  tool_call: z
    .object({
      ...call,
      arguments: values.nullable().describe('With the bound ones. Null if the model wrote no JSON object.'),
      raw_arguments: text.optional().describe('What it wrote then.'),
      thought: text.nullable().describe("The model's reason, if it was asked for one."),
      grounding: text.nullable().describe('Its own label for its values, if it was asked for one.'),
      client: yes.describe("The tool is a client's."),
      provenance: z.array(RECEIPT).describe('The receipts of its values.'),
      ...policy,
    })
    .describe('A call, which is stored before its tool starts.'),
  waiting: z
    .object({
      ...call,
      for: z.enum(['client', 'callback', 'agent', 'sign_in', 'sleep']),
      connection: text.optional().describe('What its user is to sign in to, and where.'),
      url: text.optional(),
      run_id: text.optional().describe('The child run.'),
      expires_at: text.optional().describe('When it ends as a `timeout`, or a sleep is over.'),
    })
    .describe('A call that waits for something other than a decision.'),
  signed_in: z.object({ call_id: text, connection: text }).describe('The call that waited for that starts now.'),
  tool_result: z
    .object({
      ...call,
      result: text.describe('The text that the model gets.'),
      error: z.enum(codesOf(TOOL_ERRORS)).nullable().describe('Null if it succeeded.'),
      outcome: z
        .enum(['none', 'done', 'unknown'])
        .describe('Whether the call had its effect: certainly not, as far as its tool says, or nobody can know.'),
      sourced: z
        .array(text)
        .optional()
        .describe("The values in a child's answer that had a source, as that spells them."),
      citations: z.array(CITATION).optional().describe("The passages that a child's answer cites."),
      code: z.union([text, z.number()]).optional().describe("That of the error which a workflow's step threw."),
      is_question: yes.describe('A child gave this as a question, and not as an answer.'),
      vouches: z
        .enum(['system', 'figures'])
        .optional()
        .describe("A skill's text is a source as the prompt is, and a script's result only for figures."),
      knowledge: text.optional().describe('The base that was searched.'),
      duration_ms: count,
      run_id: text
        .optional()
        .describe('The child run that gave this result, or the background call that will give the real one.'),
      tokens_used: count.optional().describe('What that child, and its own children, used.'),
      sent: z
        .union([z.object({ result: z.unknown() }), z.object({ error: text })])
        .optional()
        .describe("A client tool's result or error, as it was sent."),
      visible: yes,
      ...made,
    })
    .describe("A call's result."),
  run_resumed: z
    .object({ attempt: count.describe('Rises with each takeover.') })
    .describe('Another worker has taken the run over.'),
  final_answer: z
    .object({
      content: text.describe('The answer.'),
      output: z.unknown().optional().describe('The answer as JSON, under a schema.'),
      unanswered: yes.describe('Staff have the conversation, so there is no answer.'),
      truncated: yes.describe('The model could not finish it.'),
      provenance: z.array(ANSWER_RECEIPT).optional().describe('The receipts of its values.'),
      citations: z.array(CITATION).optional().describe('The passages that it cites.'),
      ...made,
    })
    .describe('Ends the run as `completed`.'),
  needs_input: z
    .object({ question: text, provenance: z.array(ANSWER_RECEIPT).optional(), ...made })
    .describe('Ends the run with a question for the user.'),
  run_failed: z.object({ code: z.enum(codesOf(RUN_FAILURES)), message: text }).describe('Ends the run as `failed`.'),
  run_cancelled: z
    .object({ partial: text.optional() })
    .describe('Ends the run as `cancelled`. `partial` is what had been streamed of the reply that was cut off.'),
};
