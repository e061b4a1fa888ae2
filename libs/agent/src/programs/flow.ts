import { z } from 'zod';
import { parseJson, withoutFence } from '#core';
import { type Arguments, type CallSteps, fingerprintOf, MAX_WHOLE_RESULT_BYTES } from '#runs';
import { agentToolName, asJson, type Flow, modelsSchemaOf, revived, type ToolDefinition } from '#tools';
import type { Brief, WorkflowInput } from '../ports.js';

const MOST_SECONDS = { step: 86_400, sleep: 366 * 86_400 };

/** A step as a call. One whose `variant` differs from that of a stored step is another step. */
export interface StepCall {
  step: string;
  name: string;
  args?: Arguments;
  variant?: string;
  tool: () => Promise<ToolDefinition | undefined> | ToolDefinition;
}

/** Resolves once the call has its result. */
export type MakeCall = (call: StepCall) => Promise<CallSteps>;

/** Each of a workflow's kinds of step is a call of a tool, made for that one step. */
export function flowOf(makeCall: MakeCall, { context }: Brief, input: WorkflowInput): Flow {
  const own = (step: string, more: Partial<ToolDefinition>, args?: Arguments, variant?: string): Promise<CallSteps> => {
    const parameters = { type: 'object', additionalProperties: true };
    const tool = { name: step, description: '', parameters, findProblem: () => undefined, idempotent: true, ...more };
    return makeCall({ step, name: step, args, variant, tool: () => ({ ...tool, isWorkflowsOwn: true }) });
  };
  const flow: Omit<Flow, 'runId' | 'endUser'> = {
    async step(name, work, { idempotent = false, timeout } = {}) {
      if (timeout !== undefined) requireSeconds('timeout', timeout, MOST_SECONDS.step);
      const run: ToolDefinition['run'] = async (_, { idempotencyKey, signal }) =>
        asWholeJson(await work({ idempotencyKey, signal }));
      return valueOf(await own(name, { idempotent, timeout, run })) as never;
    },

    async agent(step, agent, { message, schema }) {
      const output_schema = schema instanceof z.ZodType ? modelsSchemaOf(schema) : schema;
      const options = { output_schema, no_questions: schema && (true as const), is_step: true as const };
      const tool = async (): Promise<ToolDefinition | undefined> => {
        const found = await input.findTool(agentToolName(agent));
        // Two steps may ask the same, even after one has failed.
        return found?.wait?.for === 'agent'
          ? { ...found, idempotent: true, wait: { ...found.wait, options } }
          : undefined;
      };
      const steps = await makeCall({ step, name: agentToolName(agent), args: { message }, tool });
      const text = textOf(steps);
      if (steps.result!.payload.is_question)
        throw failure('needs_input', `The agent ${agent} asked a question: ${text}`);
      const output = (schema ?? input.hasOutput(agent)) ? parseJson(withoutFence(text)) : null;
      return {
        text,
        output: (schema instanceof z.ZodType ? await schema.parseAsync(revived(schema, output)) : output) as never,
      };
    },

    async tool(step, name, args) {
      const tool = async (): Promise<ToolDefinition | undefined> => {
        const found = await input.findTool(name);
        return found?.wait?.for === 'client' ? undefined : found;
      };
      return valueOf(await makeCall({ step, name, args, tool })) as never;
    },

    async approval(name, data) {
      const args = JSON.parse(asWholeJson(data ?? {})) as Arguments;
      const steps = await own(name, { approval: true, run: () => Promise.resolve('') }, args, fingerprintOf('', args));
      if (!steps.decision)
        throw failure(
          'invalid_arguments',
          `The data of the approval ${name} must be an object, with no number that JSON would round.`,
        );
      const { approved, reason, arguments: edited } = steps.decision.payload;
      return { approved, reason, data: (edited ?? args) as never };
    },

    async sleep(name, seconds) {
      requireSeconds('seconds', seconds, MOST_SECONDS.sleep);
      textOf(await own(name, { wait: { for: 'sleep', seconds } }, { seconds }));
    },
  };
  return { ...withHandledRejections(flow), runId: context.runId, endUser: context.endUser };
}

export function asWholeJson(value: unknown): string {
  const json = asJson(value ?? null);
  if (Buffer.byteLength(json) > MAX_WHOLE_RESULT_BYTES) throw failure('too_large', 'The result is over 1 MB of JSON.');
  return json;
}

function textOf({ result }: CallSteps): string {
  const { result: text, error, code, name } = result!.payload;
  if (error === 'unknown_tool')
    throw failure(error, `There is no ${name.replace(/^agent__/, 'agent ')} for a workflow to call.`);
  if (error) throw failure(code ?? error, text);
  return text;
}

function valueOf(steps: CallSteps): unknown {
  return jsonOrText(textOf(steps));
}

export function jsonOrText(text: string): unknown {
  const value = parseJson(text);
  return value === undefined ? text : value;
}

function failure(code: string | number, message: string): Error {
  return Object.assign(new Error(message), { code });
}

function requireSeconds(name: string, seconds: number, most: number): void {
  if (!(typeof seconds === 'number' && seconds >= 0 && seconds <= most))
    throw new RangeError(`${name} must be a number from 0 to ${most}.`);
}

/** A step that fails before the workflow has come to await it must not end the process. */
function withHandledRejections<Methods extends object>(methods: Methods): Methods {
  const entries = Object.entries(methods) as [string, (...given: unknown[]) => Promise<unknown>][];
  const handled = entries.map(([name, method]) => [
    name,
    (...given: unknown[]): Promise<unknown> => {
      const promise = method(...given);
      promise.catch(() => undefined);
      return promise;
    },
  ]);
  return Object.fromEntries(handled) as Methods;
}
