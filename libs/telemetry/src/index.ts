export { Log } from './log.js';
export { TelemetryModule } from './telemetry.module.js';
