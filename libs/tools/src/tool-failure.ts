import type { Outcome } from '#runs';

/** For a tool that can tell what became of its call. After any other error, the outcome is unknown. */
export class ToolFailure extends Error {
  constructor(
    readonly outcome: Outcome,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
