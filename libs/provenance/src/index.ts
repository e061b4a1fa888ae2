export { keysOf } from './guarded-values.js';
export { Provenance } from './provenance.js';
export type { RunProvenance } from './run-provenance.js';
export { nameValues, refuseUnsourced } from './refusals.js';
export { SOURCE_KINDS } from './source-rules.js';
export type { SourceText, SourceTurn, TracedRun } from './source-text.js';
export { pastCallTexts } from './turn-texts.js';
