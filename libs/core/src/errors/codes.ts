// Every code that a client can meet, with its meaning. The manual's page of errors is made from these.

export const RUN_FAILURES = {
  max_iterations: 'The model gave no answer within `maxIterations`.',
  max_tokens: 'The model gave no answer within `maxTokens`.',
  run_timeout: 'The run did not end within `RUN_TIMEOUT`.',
  loop_detected: 'The same calls gave the same results five iterations running.',
  invalid_output: 'The answer did not fit its schema.',
  ungrounded_answer: 'The third reply still had a value with no source.',
  llm_unavailable: 'No model could be reached.',
  llm_timeout: 'No model replied in time.',
  llm_rejected: 'The models refused the request.',
  empty_reply: 'The models replied with nothing.',
  workflow_error: 'A workflow threw, or misused a step.',
  hook_failed: 'One of your functions threw, gave an unknown key, took too long or is missing on the worker.',
  reply_refused: 'Your `reply` hook refused three replies.',
  budget_exceeded: "The agent's budget, or the tenant's, was spent before the run began.",
  too_many_attempts: 'Its workers kept dying.',
  internal_error: "The server's log has the cause.",
};

export const TOOL_ERRORS = {
  unknown_tool: 'The run has no such tool.',
  invalid_arguments: "The arguments do not fit the tool's schema.",
  assumed: 'The model itself labelled its values as assumed.',
  ungrounded: 'A value has no source.',
  untrusted_source: 'A value breaks a source rule.',
  refused: 'Your `call` hook refused it.',
  repeated: "The tool isn't idempotent, and an identical call may have acted.",
  timeout: 'It gave no result in time, so it may have acted.',
  failed: 'The tool gave an error.',
  denied: 'It was denied, or its approval no longer holds.',
  cancelled: 'Its run was cancelled. If it had started, it may have acted.',
  outcome_unknown: 'A crash cut it off, so it may have acted.',
  pending: 'It goes on in the background.',
};

/** By their kind, which the API maps to a status. */
export const REFUSALS = {
  unreadable: {
    unreadable_body: "The body can't be parsed.",
    bad_last_event_id: '`Last-Event-ID` is not an id of this stream.',
    bad_forwarded_prefix: '`X-Forwarded-Prefix` is not a plain path.',
  },
  unauthenticated: {
    invalid_token: 'The token or key is missing, wrong, expired or ended.',
    invalid_ticket: 'The ticket has expired, or is for another address.',
    invalid_credentials: 'The email or the password is wrong.',
  },
  forbidden: {
    wrong_scope: 'The route or the field is not for this kind of caller.',
    wrong_tenant: "A tenant's account named another tenant.",
    agent_required: "This caller's session needs an agent.",
    tool_forbidden: "The account can't use that tool in a plain session. See `MEMBER_TOOLS`.",
    not_approver: 'Only staff may decide this call.',
    registration_closed: 'See `ALLOW_REGISTRATION`, or use `agentcore user create`.',
    invalid_credentials: 'The present password is wrong.',
    cannot_sign_in: "This user can't make that connection.",
  },
  not_found: {
    not_found: "The id or route is unknown, or is somebody else's.",
    use_chat_completions: '`/v1` speaks Chat Completions, and not the Responses API.',
  },
  conflict: {
    session_busy: 'The session has a run that has not ended.',
    idempotency_conflict: 'The `Idempotency-Key` was used with another body.',
    agent_removed: "The session's agent is no longer offered to this caller.",
    run_ended: 'The run has ended already.',
    run_cancelled: 'The run was cancelled before it replied.',
    needs_approval: "The run waits for a decision, which this protocol can't give.",
    needs_sign_in: 'The run waits for its user to sign in to a connection.',
    already_decided: 'The call has been decided.',
    already_resolved: 'The call has its result.',
    call_started: 'The background call has started.',
    not_a_conversation: "Staff can step only into an agent's conversation with a user.",
    no_sign_in: 'The connection has no sign-in, so an admin must store its credential.',
    email_taken: 'Another account has this email.',
    last_admin: "The last admin can't be demoted or deleted while anybody else exists.",
    receiver_removed: "The webhook's receiver is no longer in the config.",
  },
  too_large: {
    body_too_large: 'The body is over its limit.',
    file_too_large: 'The file is over `MAX_FILE_MB`.',
    storage_full: "The user's files and memories have reached `STORAGE_MB_PER_USER`.",
  },
  unsupported: { unsupported_file: 'Files of this kind are not taken.' },
  invalid: {
    invalid_request: 'A field or a query parameter is invalid or unknown. `details` names each.',
    unreadable_file: '`details.cause` is `encrypted`, `scanned`, `empty`, `damaged`, `encoding` or `too_large`.',
    invalid_confirmation: "The sign-in's confirmation is unknown, used, expired or another user's.",
  },
  limited: {
    rate_limited: 'A rate limit was reached.',
    too_many_active_runs: 'The user has `MAX_ACTIVE_RUNS_PER_USER` runs that have not ended.',
    budget_exceeded: "The agent's budget, or the tenant's, is spent.",
  },
  model_failed: { ...RUN_FAILURES, text_voided: 'The model had to start a streamed reply again. The run goes on.' },
  unavailable: {
    store_unavailable: 'PostgreSQL or Redis is down, or has no free connection. A write may have been stored.',
    shutting_down: 'The server is stopping. A run goes on.',
    sign_in_unavailable: "The keys of your own sign-in can't be fetched.",
    provider_unavailable: "A connection's provider is not working.",
    credential_unreadable: 'A credential was stored under another `ENCRYPTION_KEY`.',
  },
};

export type RunFailureCode = keyof typeof RUN_FAILURES;
export type RefusalKind = keyof typeof REFUSALS;
export type RefusalCode<Kind extends RefusalKind = RefusalKind> = {
  [Each in Kind]: keyof (typeof REFUSALS)[Each];
}[Kind];
