export { EvalsModule } from './evals.module.js';
export { Evaluation, type Plan } from './evaluation.js';
export { LangfuseClient } from './langfuse/langfuse.client.js';
export { LangfuseTraces } from './langfuse/langfuse-traces.js';
export { loadMetrics } from './metrics.js';
export { prepareReportFolder, type Report, reportOf, saveReport, shortfallsOf, type Totals } from './report.js';
export type { Sample } from './sample.types.js';
export { StoredRuns } from './stored-runs.js';
