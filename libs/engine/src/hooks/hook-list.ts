import type { Hook } from '#agent';
import { citations } from './citations.js';
import type { HookedRun } from './hooked-run.js';
import { madeFiles } from './made-files.js';
import { outputCheck } from './output-check.js';
import { plainQuestions } from './plain-questions.js';
import { grounding, receipts, sourceRules, verifiedAnswers } from './provenance.js';
import { recall } from './recall.js';
import { teamCalls } from './team-calls.js';
import { teamMessages } from './team-messages.js';
import { teamReplies } from './team-replies.js';

/** Each makes a run's hook. At each point of the loop they run in this order. */
export const HOOKS: ((run: HookedRun) => Hook)[] = [
  recall,
  plainQuestions,
  citations,
  receipts,
  madeFiles,
  sourceRules,
  grounding,
  outputCheck,
  verifiedAnswers,
  teamMessages,
  teamCalls,
  teamReplies,
];

/** A workflow's values are the team's own, and need no source. */
export const WORKFLOW_HOOKS = [madeFiles, teamCalls];
