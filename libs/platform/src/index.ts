export { Health } from './health.js';
export { listen } from './listen.js';
export { findMetricsRefusal, isLocalRequest } from './local-requests.js';
export {
  requireServers,
  runService,
  type Service,
  type ServiceOptions,
  startModules,
  startService,
} from './service.js';
export { Repeater } from './repeater.js';
export { StopBudget } from './stop-budget.js';
export { unlessAborted } from './unless-aborted.js';
