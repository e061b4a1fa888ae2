export { EngineModule } from './engine.module.js';
export { asTurns } from './given-turns.js';
export { SourceTurns } from './source-turns.js';
export type { RunFacts } from './run-facts.js';
export { Runner } from './runner.js';
export { RunnerModule } from './runner.module.js';
export { endingAfter, isExpected, timedOut } from './failures.js';
export { Opening, type Unopened } from './functions/opening.js';
export { TeamFunctions } from './functions/team-functions.js';
