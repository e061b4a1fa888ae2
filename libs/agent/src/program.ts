import type { ModelRequest, ToolCall } from '#llm';
import type { BackgroundCall, CallPlace, CallSteps, Ending } from '#runs';
import type { Envelope, ToolDefinition } from '#tools';
import type { DoneBefore } from './calls/done-before.js';
import type { Hooks } from './hook.js';
import type { Brief, Journal, Prepared } from './ports.js';

/** A run in the loop's hands. */
export interface Run {
  brief: Brief & Prepared;
  journal: Journal;
  hooks: Hooks;
  doneBefore: DoneBefore;
  /** What the model is asked to add to each call. */
  envelope: Envelope;
}

/** A call with its steps so far. One that another run handed over has the receipts that it was given there. */
export type CallState = ToolCall &
  CallSteps &
  CallPlace &
  Partial<BackgroundCall> & {
    /** For a call that code has made: its tool, if that is none of the run's, and what a replay must ask for too. */
    tool?: ToolDefinition;
    fingerprint?: string;
  };

export interface Question {
  /** For a model that takes this many input tokens. */
  request(budget: number, isFallback?: boolean): Promise<ModelRequest>;
  /** Makes later requests smaller. False if nothing more can go. */
  shrink(): boolean;
}

export type Next =
  | { to: 'ask'; iteration: number; question: Question }
  /** All that are owed a result. The program is asked again once one has it, or `more` resolves. If all wait, the run parks. */
  | { to: 'call'; calls: CallState[]; more?: Promise<void> }
  | { to: 'end'; ending: Ending };

/** Looks at a run's journal and says what is next. It keeps nothing that it could not read from there again. */
export interface Program {
  next(): Promise<Next> | Next;
}
