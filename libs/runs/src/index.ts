export { type Approval, APPROVAL_STATUSES, Approvals, type ApprovalStatus } from './approvals.js';
export {
  approvalReasonOf,
  awaitedConnection,
  type CallPlace,
  type Calls,
  callsOf,
  type CallSteps,
  closeOpenCalls,
  copyOfResult,
  editedArguments,
  foldCall,
  idempotencyKeyOf,
  isInDoubt,
  isInnerResult,
  isMadeByCode,
  isWaiting,
  MAY_HAVE_ACTED,
  modelsArguments,
  msSince,
  placeOf,
  statusOfWaits,
  tokensSpent,
  unprivateArguments,
  withoutSecrets,
} from './calls.js';
export { admittedOptions, changedResult, type Decision, decisionOf } from './decisions.js';
export { type DoubtfulRun, Doubts } from './doubts.js';
export { fingerprintOf } from './fingerprint.js';
export { TOPICS, type WebhookPayload, webhooksOf } from './journal/consequences.js';
export { type Claim, Claims, RUNS_USER } from './journal/claims.js';
export { isProgress, numberSteps } from './journal/journal-writer.js';
export { OwnedRun, RunLost } from './journal/owned-run.js';
export { OwnedRuns } from './journal/owned-runs.js';
export { type Frame, parseFrameId, START } from './live/frame.js';
export { DONE_ID, RunStreams } from './live/run-streams.js';
export { LeftInInbox } from './left-in-inbox.js';
export { IS_REPLACED, pastCallsIn, ReplacedRuns } from './replacement.js';
export { type Feedback, RATINGS, type Run } from './run.entity.js';
export { RunControl } from './run-control.js';
export { PREVIEW_LENGTH, RUN_CURSOR, RunLists } from './run-lists.js';
export { RUN_QUEUE, type RunJob, RunQueue } from './run-queue.js';
export { HAS_ACTED, RunReader, type RunState } from './run-reader.js';
export { ON_BUSY, type OnBusy, requireSameRequest, RunSubmitter, type Submission } from './run-submitter.js';
export { RunsModule } from './runs.module.js';
export { IS_KNOWN_TO_MODEL, SessionReader, type SessionRun, type Turn } from './session-reader.js';
export { PAYLOADS, RECEIPT } from './step.schemas.js';
export * from './step.types.js';
export { promptOf, type RunSpec, type Spec, specOfRun, WORKFLOW_SPEC } from './spec.js';
export {
  type Period,
  Usage,
  USAGE_GROUPS,
  USAGE_MEASURES,
  type UsageMeasure,
  type UsageGroup,
  type UsageRow,
} from './usage/usage.js';
export { BUDGET_SPENT, Budgets, isTenantsSpentSql } from './usage/budgets.js';
export { Meters, MetersModule } from './usage/meters.js';
export { SHOWN_TO_END_USERS } from './view/end-user.view.js';
export type { ReplyEvent, ShownResult, WholeReply } from './view/reply-event.js';
export { RunViews } from './view/run-views.js';
export { type StatusBody, statusBodyOf } from './view/status-body.js';
export { type ShownFrame, type ShownStatus, viewFor } from './view/view.js';
export { MAX_WHOLE_RESULT_BYTES, shownResult, storedResult, tokensForResult, withText } from './stored-result.js';
export { type BackgroundState, InnerRuns } from './waits/inner-runs.js';
export { noticeOf, outcomeOfBackground, outcomeOfChild } from './waits/inner-outcomes.js';
export { type KeptResult, OutsideResults } from './waits/outside-results.js';
export { resultStepsOf, SLEPT, Waits } from './waits/waits.js';
export { MOVE_USAGE } from './usage/usage.sql.js';
export { CitedPassages } from './cited-passages.js';
export { type AwaitedSignIn, SignInWaits } from './waits/sign-in-waits.js';
export { Specs } from './specs.js';
