export { EngineModule } from './engine.module.js';
export { asTurns } from './given-turns.js';
export { SourceTurns } from './source-turns.js';
