export { Agent } from './agent.js';
export { DoneBefore } from './calls/done-before.js';
export type { Hook, Verdict } from './hook.js';
export { journalInMemory } from './journal-in-memory.js';
export type { Brief, CallPolicy, Input, Journal, Prepared, RecalledMemory } from './ports.js';
export { questionIn } from './programs/questions.js';
export { SAME_MOMENT_MS } from './requests/turn-context.js';
