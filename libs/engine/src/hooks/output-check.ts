import type { z } from 'zod';
import type { Hook, Verdict } from '#agent';
import { cleanJson, findRoundedNumber, messageOf, shorten, unlessAborted, withoutFence } from '#core';
import type { JsonSchema, Reply } from '#llm';
import { asJson, type Asker, describeIssues, revived, type SchemaChecker } from '#tools';
import type { HookedRun } from './hooked-run.js';

const OBJECTION_TOKENS = 300;
/** Sends back a final reply that does not fit the run's schema. A customer never reads such a one. */
export function outputCheck({ facts: { run, spec }, journal, services }: HookedRun): Hook {
  const schema = spec.outputSchema;
  if (!schema) return {};
  const agent = services.config.agents.get(run.agent ?? '');
  // Zod's checks are code, and so are the present ones. They apply unless the run has another schema than its agent now does.
  const zod = JSON.stringify(schema) === JSON.stringify(agent?.outputSchema) ? agent?.code.zodOutput : undefined;
  const asker = { userId: run.user_id, signal: journal.signal };
  return {
    holdsText: run.agent !== null,
    reply: async (reply) => (reply.calls.length ? {} : judgeOutput(reply, { schema, zod }, services.schemas, asker)),
  };
}

/** Reads a final reply. The verdict is stored with the reply, so a run that resumes needs no second opinion. */
async function judgeOutput(
  { content, isTruncated }: Reply,
  { schema, zod }: { schema: JsonSchema; zod?: z.ZodType },
  checker: SchemaChecker,
  asker: Asker,
): Promise<Verdict> {
  // Even if it parses: 12 may be the start of 125.
  if (isTruncated) return { objection: 'it was cut off before its end, so make it shorter' };
  let output: unknown;
  try {
    output = cleanJson(JSON.parse(withoutFence(content)));
  } catch (error) {
    return { objection: `it is not JSON (${messageOf(error)})` };
  }
  const rounded = findRoundedNumber(withoutFence(content));
  if (rounded)
    return { objection: `${rounded.slice(0, 40)} has too many digits for a JSON number, so give it as a string` };
  const problem = await checker.findProblem(asker, schema, output, 'the reply');
  if (problem !== undefined) return { objection: shorten(problem, OBJECTION_TOKENS) };
  return zod ? unlessAborted(judgeByZod(output, zod), asker.signal) : { output };
}

/** Refinements are checked here, and the output is what Zod makes of the reply, as JSON. */
async function judgeByZod(reply: unknown, schema: z.ZodType): Promise<Verdict> {
  const { data, error } = await schema.safeParseAsync(revived(schema, reply));
  return error
    ? { objection: shorten(describeIssues(error, 'the reply'), OBJECTION_TOKENS) }
    : { output: JSON.parse(asJson(data)) };
}
