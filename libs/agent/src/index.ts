export { Agent } from './agent.js';
export { DoneBefore } from './calls/done-before.js';
export { ASK, type CheckedCall, type Hook, type Ruling, type Verdict } from './hook.js';
export { journalInMemory } from './journal-in-memory.js';
export type { Brief, CallPolicy, Input, Journal, Prepared, RecalledMemory } from './ports.js';
export { questionIn, withQuestion } from './programs/questions.js';
export { SAME_MOMENT_MS } from './requests/turn-context.js';
