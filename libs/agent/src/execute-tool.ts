import { messageOf } from '#errors';
import { type Arguments, type CallOutcome, MAY_HAVE_ACTED } from '#runs';
import { ACCEPTED, type ToolContext, type ToolDefinition } from '#tools';

type Ending = CallOutcome | typeof ACCEPTED | undefined;

export const OUTCOME_UNKNOWN: CallOutcome = {
  error: 'outcome_unknown',
  result: `The outcome is unknown: the server was interrupted during this call. ${MAY_HAVE_ACTED}`,
};

/** Starts a tool once. It gives up on time even if the tool ignores its signal, and gives nothing if the run stops. */
export async function executeTool(
  tool: ToolDefinition,
  args: Arguments,
  context: ToolContext,
  seconds: number,
): Promise<Ending> {
  const controller = new AbortController();
  let settle!: (ending: Ending) => void;
  const settled = new Promise<Ending>((resolve) => (settle = resolve));
  const stop = (outcome?: CallOutcome): void => {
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

  tool.run!(args, { ...context, signal: controller.signal }).then(
    (result) => settle(result === ACCEPTED ? result : { result, error: null }),
    (error: unknown) => settle({ result: `The tool failed: ${messageOf(error)}`, error: 'failed' }),
  );
  try {
    return await settled;
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', onRunStopped);
  }
}
