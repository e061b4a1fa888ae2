export { Conversation, type SaidMessage } from './conversation.js';
export { RecentTurns, type TurnWindow } from './recent-turns.js';
export { Session, type SessionSettings } from './session.entity.js';
export { Sessions } from './sessions.js';
export { Summaries } from './summaries.js';
export { SessionsModule } from './sessions.module.js';
export { Titles } from './titles.js';
