export { Agent } from './agent.js';
export { AgentModule } from './agent.module.js';
export type { Brief, Journal, ParentBrief } from './ports.js';
