import type { Outcome } from '#runs';

/** For a tool that can tell what became of its call. After any other error, the outcome is unknown. */
export class ToolFailure extends Error {
  /** What the service said, whole, since its secrets can be found only before it is cut. */
  readonly body?: string;

  constructor(
    readonly outcome: Outcome,
    message: string,
    options?: ErrorOptions & { body?: string },
  ) {
    super(message, options);
    this.body = options?.body;
  }
}
