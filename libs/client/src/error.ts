/** A request that the server refused, or that got no answer from it. */
export class AgentCoreError extends Error {
  override readonly name = 'AgentCoreError';
  /** The HTTP status, or 0 if there was none. */
  readonly status: number;
  /** The server's stable code, or the client's own: `unreachable`, `unexpected_response` or `invalid_argument`. */
  readonly code: string;
  /** For a 422, each field at fault. */
  readonly details?: unknown;
  /** Finds the request in the server's log. */
  readonly requestId?: string;

  constructor(
    body: { status: number; code: string; message: string; details?: unknown; request_id?: string },
    options?: { cause?: unknown },
  ) {
    super(body.message, options);
    this.status = body.status;
    this.code = body.code;
    this.details = body.details;
    this.requestId = body.request_id;
  }
}

/** Whether the same request could succeed later. */
export function isTemporary(error: unknown): error is AgentCoreError {
  if (!(error instanceof AgentCoreError)) return false;
  return error.code === 'unreachable' || error.status === 408 || error.status === 429 || error.status >= 500;
}
