export { Instruments } from './instruments.js';
export { Log } from './log.js';
export { Metrics } from './metrics.js';
export { Profile, type WaitKind } from './profiling/profile.js';
export { ProfileFolder } from './profiling/profile-folder.js';
export { type EndedRun, RunEndings } from './run-endings.js';
export { TelemetryModule } from './telemetry.module.js';
export { chatSpan, embeddingsSpan, toolSpan } from './tracing/spans.js';
export { Tracing } from './tracing/tracing.js';
