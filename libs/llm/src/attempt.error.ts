import type { ModelFailure } from './model.types.js';

interface Policy {
  /** Whether the same request may work at the same model a moment later. */
  isTransient: boolean;
  /** How the call ends if every model fails like this. */
  ending: ModelFailure['code'];
}

const POLICIES = {
  rate_limited: { isTransient: true, ending: 'llm_unavailable' },
  server_error: { isTransient: true, ending: 'llm_unavailable' },
  connection_failed: { isTransient: true, ending: 'llm_unavailable' },
  incomplete_reply: { isTransient: true, ending: 'llm_unavailable' },
  unreadable_reply: { isTransient: true, ending: 'llm_unavailable' },
  tool_use_failed: { isTransient: true, ending: 'llm_rejected' },
  empty_reply: { isTransient: true, ending: 'empty_reply' },
  idle_timeout: { isTransient: true, ending: 'llm_timeout' },
  total_timeout: { isTransient: false, ending: 'llm_timeout' },
  reply_too_large: { isTransient: false, ending: 'llm_unavailable' },
  not_configured: { isTransient: false, ending: 'llm_unavailable' },
  unauthorized: { isTransient: false, ending: 'llm_rejected' },
  quota_exceeded: { isTransient: false, ending: 'llm_rejected' },
  context_overflow: { isTransient: false, ending: 'llm_rejected' },
  rejected: { isTransient: false, ending: 'llm_rejected' },
} satisfies Record<string, Policy>;

export type AttemptCode = keyof typeof POLICIES;

/** One request to one model failed. The message may quote the provider, so redact it before it is shown. */
export class AttemptError extends Error {
  constructor(
    readonly code: AttemptCode,
    message: string,
    readonly hints: { status?: number; retryAfterMs?: number; param?: string; windowTokens?: number } = {},
  ) {
    super(message);
  }

  get policy(): Policy {
    return POLICIES[this.code];
  }
}
