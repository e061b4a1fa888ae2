// What is owed because of a step. It is stored by the same statement, so no crash can lose it.
import { TEAM_USER_ID } from '#auth';
import type { Config, WebhookEvent } from '#config';
import type { OutboxEntry } from '#platform';
import { decisionOf } from '../decisions.js';
import type { Run } from '../run.entity.js';
import { endingStatus, isUnanswered, type Step } from '../step.types.js';

export const TOPICS = {
  /** Reads the user's message for facts. */
  extraction: 'extraction',
  /** Gives a child's ending to its parent. */
  childEnded: 'child_ended',
  /** Starts the run that tells the model of a background call's outcome. */
  backgroundEnded: 'background_ended',
  /** Cancels the child of a run that has ended. */
  orphan: 'orphan',
  /** A result that came while a worker still had the run, or that the team's `result` function is yet to see. */
  earlyResult: 'early_result',
  /** Makes a new run of the messages that a failed or cancelled one had not read. */
  unread: 'unread',
} as const;

/** A webhook's row. Its body is made when it is sent, so that no user's text is stored twice. */
export interface WebhookPayload {
  type: WebhookEvent;
  call_id?: string;
  reason?: string;
  /** Finds the receiver again if its address changes. */
  receiver?: string;
}

/** How long a message waits for others of its session, to be read for facts with them in one call. */
const EXTRACTION_DELAY_SECONDS = 300;

export type AppendedRun = Pick<Run, 'id' | 'user_id' | 'agent' | 'trigger'> & {
  turn?: number;
  spec?: { memory: boolean };
};

export function consequencesOf(run: AppendedRun, steps: Step[], config: Config): OutboxEntry[] {
  return [...ofEnding(run, steps, config), ...steps.flatMap((step) => webhooksFor(run, step, config))];
}

/** The children whose calls these steps close, in a run that they end early. */
export function orphansIn(steps: Step[]): string[] {
  return steps.flatMap((step) => {
    const wasCutOff = step.step_type === 'tool_result' && step.payload.error !== 'pending';
    return wasCutOff ? (step.payload.run_id ?? []) : [];
  });
}

function ofEnding({ user_id, trigger, turn, spec }: AppendedRun, steps: Step[], config: Config): OutboxEntry[] {
  const status = endingStatus(steps.at(-1)?.step_type ?? '');
  if (!status) return [];
  const entries: OutboxEntry[] = orphansIn(steps).map((child) => ({ topic: TOPICS.orphan, payload: { child } }));
  if (trigger === 'agent') entries.push({ topic: TOPICS.childEnded });
  if (trigger === 'background') entries.push({ topic: TOPICS.backgroundEnded });
  const hasReplied = status === 'completed' || status === 'needs_input';
  // What the team's code sends for nobody is about no one person.
  const isUsersOwn =
    trigger === 'message' && user_id !== TEAM_USER_ID && !decisionOf(steps, 'message') && !isUnanswered(steps.at(-1));
  if (isUsersOwn && hasReplied && spec?.memory && config.extractsMemories) {
    // Many a session has no second message.
    const delay = turn === 1 ? 0 : EXTRACTION_DELAY_SECONDS;
    // In order for each user, so that a newer fact is never overwritten by an older one.
    entries.push({ topic: TOPICS.extraction, lane: user_id, delay });
  }
  return entries;
}

function webhooksFor(run: AppendedRun, step: Step, config: Config): OutboxEntry[] {
  const events = run.agent === null ? [] : [...eventsOfPeople(run, step), eventOf(run, step)];
  return events.flatMap((payload) => (payload ? webhooksOf(payload, config) : []));
}

/** One for each receiver that wants the event. */
export function webhooksOf(payload: WebhookPayload, config: Config): OutboxEntry[] {
  return config.file.webhooks
    .filter(({ events }) => events.includes(payload.type))
    .map(({ topic, identity }) => ({ topic, payload: { ...payload, receiver: identity } }));
}

function eventsOfPeople({ trigger }: AppendedRun, step: Step): WebhookPayload[] {
  if (step.handsOff !== undefined) return [{ type: 'handoff.requested', reason: step.handsOff }];
  return trigger === 'message' && isUnanswered(step) ? [{ type: 'message.created' }] : [];
}

function eventOf({ trigger }: AppendedRun, step: Step): WebhookPayload | undefined {
  if (step.step_type === 'needs_approval') return { type: 'approval.requested', call_id: step.payload.call_id };
  if (step.step_type === 'approval') return { type: 'approval.decided', call_id: step.payload.call_id };
  const status = endingStatus(step.step_type);
  return status && trigger !== 'background' ? { type: `run.${status}` as WebhookEvent } : undefined;
}
