import { messageOf } from '#errors';
import { type Arguments, MAY_HAVE_ACTED, type StepPayloads } from '#runs';
import type { ToolContext, ToolDefinition } from '#tools';

export type Outcome = Pick<StepPayloads['tool_result'], 'result' | 'error'>;

export const OUTCOME_UNKNOWN: Outcome = {
  error: 'outcome_unknown',
  result: `The outcome is unknown: the server was interrupted during this call. ${MAY_HAVE_ACTED}`,
};

/** Starts a tool once. It gives up on time even if the tool ignores its signal, and gives nothing if the run stops. */
export async function executeTool(
  tool: ToolDefinition,
  args: Arguments,
  context: ToolContext,
  seconds: number,
): Promise<Outcome | undefined> {
  const controller = new AbortController();
  let settle!: (outcome?: Outcome) => void;
  const settled = new Promise<Outcome | undefined>((resolve) => (settle = resolve));
  const stop = (outcome?: Outcome): void => {
    settle(outcome);
    controller.abort();
  };
  const onRunStopped = (): void => stop();
  const timer = setTimeout(() => {
    stop({
      error: 'timeout',
      result: `The tool gave no result in ${seconds} s. ${tool.idempotent ? 'You may try again.' : MAY_HAVE_ACTED}`,
    });
  }, seconds * 1000);
  context.signal.addEventListener('abort', onRunStopped);

  tool.run(args, { ...context, signal: controller.signal }).then(
    (result) => settle({ result, error: null }),
    (error: unknown) => settle({ result: `The tool failed: ${messageOf(error)}`, error: 'failed' }),
  );
  try {
    return await settled;
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', onRunStopped);
  }
}
