import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { asOwner, TEAM_USER_ID } from '#auth';
import { Workflows } from '#automation';
import { isOutputSchema, modelsSchemaOf } from '#config';
import { invalidField, Refusal, withoutFence } from '#core';
import type { Service } from '#platform';
import { replyOf, statusBodyOf } from '#runs';
import { describeIssues, revived } from '#tools';
import { AgentRunDto } from '../../api/src/agents/agent-run.dto.js';
import { AgentRuns } from '../../api/src/agents/agent-runs.js';
import { checkedKey } from '../../api/src/http/idempotency-key.js';
import { readBody } from '../../api/src/http/input.pipe.js';
import { EndUserTokens } from '../../api/src/people/end-user-tokens.js';
import { EndUserTokenRequestDto } from '../../api/src/people/end-user.dto.js';
import { WorkflowRunDto } from '../../api/src/workflows/workflow.dto.js';
import type { AgentCoreCalls, RunRequest, RunResult } from './server.types.js';

/** They take the routes' own way, from the checks of a body on. */
export function callsOn(service: Service): AgentCoreCalls {
  return {
    run: (agent, request) => run(service.get(AgentRuns), agent, request),
    async start(name, { endUser, idempotencyKey, ...rest } = {}) {
      const { input, end_user } = readBody(WorkflowRunDto, asSent({ ...rest, end_user: endUser }));
      const owner = await service.get(AgentRuns).ownerFor(asOwner(TEAM_USER_ID), end_user);
      const terms = { idempotencyKey: checkedKey(idempotencyKey), requestId: randomUUID() };
      const { id, session_id } = await service.get(Workflows).start(owner, name, input, terms);
      return { runId: id, sessionId: session_id };
    },
    async createToken(id, request = {}) {
      const token = await service
        .get(EndUserTokens)
        .issue(asOwner(TEAM_USER_ID), id, readBody(EndUserTokenRequestDto, asSent(request)));
      return { ...token, expires_at: token.expires_at.toISOString() };
    },
  };
}

async function run<Output>(runs: AgentRuns, agent: string, request: RunRequest<Output>): Promise<RunResult<Output>> {
  const { endUser, schema, sessionId, idempotencyKey, ...rest } = request;
  const body = { ...rest, end_user: endUser, session_id: sessionId, output_schema: jsonSchemaOf(schema) };
  const terms = {
    idempotencyKey: checkedKey(idempotencyKey),
    requestId: randomUUID(),
    signal: new AbortController().signal,
  };
  const state = await runs.run(asOwner(TEAM_USER_ID), agent, readBody(AgentRunDto, asSent(body)), terms);
  const { status, output, error, attachments } = statusBodyOf(state);
  const text = replyOf(state.ending) ?? null;
  const hasOutput = state.ending !== null && 'output' in state.ending.payload;
  return {
    status,
    text,
    output: (hasOutput && schema instanceof z.ZodType ? await parsed(schema, text!, state.id) : output) as Output,
    error,
    attachments,
    runId: state.id,
    sessionId: state.session_id,
  };
}

function jsonSchemaOf(schema: RunRequest['schema']): object | undefined {
  if (schema instanceof z.ZodType) return modelsSchemaOf(schema);
  if (schema && !isOutputSchema(schema))
    throw invalidField('schema', 'schema must be a JSON Schema, or a schema of Zod 4.');
  return schema;
}

/** Here, since the worker that took the run may be another process's, and has only the JSON Schema. From the
 * text, since the stored output may have been through the same transforms already. */
async function parsed(schema: z.ZodType, answer: string, runId: string): Promise<unknown> {
  const { data, error } = await schema.safeParseAsync(revived(schema, JSON.parse(withoutFence(answer))));
  if (!error) return data;
  const message = `The answer does not pass the schema's own checks: ${describeIssues(error, 'the answer')}.`;
  throw new Refusal('model_failed', 'invalid_output', message, { run_id: runId });
}

/** As a request would have brought it. */
function asSent(body: object): object {
  return JSON.parse(JSON.stringify(body)) as object;
}
