import { messageOf, shorten } from '#core';
import { type Arguments, type ToolResult, MAY_HAVE_ACTED } from '#runs';
import { ACCEPTED, SignInNeeded, type ToolContext, type ToolDefinition, ToolFailure } from '#tools';
import type { CallPolicy } from '../ports.js';

const ERROR_BODY_TOKENS = 700;

/** `body` is what a service said with its error. */
type Ending = (ToolResult & { body?: string }) | SignInNeeded | typeof ACCEPTED | undefined;

export const OUTCOME_UNKNOWN: ToolResult = {
  error: 'outcome_unknown',
  outcome: 'unknown',
  result: `The outcome is unknown: the server was interrupted during this call. ${MAY_HAVE_ACTED}`,
};

/** Starts a tool once, and gives its redacted result. It gives nothing if the run stops. */
export async function executeTool(
  tool: ToolDefinition,
  args: Arguments,
  context: ToolContext,
  policy: CallPolicy,
): Promise<Ending> {
  const ending = await runInTime(tool, args, context, policy.secondsFor(tool));
  if (typeof ending !== 'object' || ending instanceof SignInNeeded) return ending;
  const { body, ...given } = ending;
  const text = await policy.redact(given.result);
  // It is cut last, since half a secret can't be found.
  return { ...given, result: body ? `${text} ${shorten(await policy.redact(body), ERROR_BODY_TOKENS)}` : text };
}

/** It gives up on time even if the tool ignores its signal. */
async function runInTime(
  tool: ToolDefinition,
  args: Arguments,
  context: ToolContext,
  seconds: number,
): Promise<Ending> {
  const controller = new AbortController();
  let settle!: (ending: Ending) => void;
  const settled = new Promise<Ending>((resolve) => (settle = resolve));
  const stop = (result?: ToolResult): void => {
    settle(result);
    controller.abort();
  };
  const onRunStopped = (): void => stop();
  const timer = setTimeout(() => {
    stop({
      error: 'timeout',
      outcome: 'unknown',
      result: `The tool gave no result in ${seconds} s. ${tool.idempotent ? 'You may try again.' : MAY_HAVE_ACTED}`,
    });
  }, seconds * 1000);
  context.signal.addEventListener('abort', onRunStopped);

  tool.run!(args, { ...context, signal: controller.signal }).then(
    (result) => settle(result === ACCEPTED ? result : { result, error: null, outcome: 'done' }),
    (error: unknown) => settle(error instanceof SignInNeeded ? error : failureOf(error, tool)),
  );
  try {
    return await settled;
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', onRunStopped);
  }
}

/** Unless a tool says otherwise, nothing tells its refusal from a connection that broke after the work was done. */
function failureOf(error: unknown, { idempotent, isWorkflowsOwn }: ToolDefinition): Ending {
  const outcome = error instanceof ToolFailure ? error.outcome : 'unknown';
  if (isWorkflowsOwn) {
    const { code } = Object(error) as { code?: unknown };
    return {
      result: messageOf(error),
      error: 'failed',
      outcome,
      code: typeof code === 'string' || typeof code === 'number' ? code : undefined,
    };
  }
  const body = error instanceof ToolFailure ? error.body : undefined;
  // A long message is cut, so it goes last.
  const opening = outcome === 'unknown' && !idempotent ? `${MAY_HAVE_ACTED} It failed` : 'The tool failed';
  return { result: `${opening}: ${messageOf(error)}`, error: 'failed', outcome, body };
}
