// The server's own types, so that the client can't drift from it. Nothing here is left at run time.
export type { RunStatus, SentResult, SessionEvent, ShownFrame, StepPayloads, StepType } from '#runs';
export type * from '../../../apps/api/src/agents/agents.controller.js';
export type * from '../../../apps/api/src/auth/api-keys.controller.js';
export type * from '../../../apps/api/src/auth/auth.dto.js';
export type * from '../../../apps/api/src/health.controller.js';
export type * from '../../../apps/api/src/http/error.dto.js';
export type * from '../../../apps/api/src/http/paging.js';
export type * from '../../../apps/api/src/memory/memory.dto.js';
export type * from '../../../apps/api/src/models.controller.js';
export type * from '../../../apps/api/src/oversight/oversight.dto.js';
export type * from '../../../apps/api/src/people/end-user.dto.js';
export type * from '../../../apps/api/src/people/users.controller.js';
export type * from '../../../apps/api/src/runs/run.dto.js';
export type * from '../../../apps/api/src/schedules/schedule.dto.js';
export type * from '../../../apps/api/src/sessions/session.dto.js';
export type * from '../../../apps/api/src/tools/tools.controller.js';
export type * from '../../../apps/api/src/webhooks/delivery.dto.js';
