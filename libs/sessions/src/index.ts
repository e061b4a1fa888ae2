export { Conversation } from './conversation.js';
export { RecentTurns, type TurnWindow } from './recent-turns.js';
export { type Mode, MODES, Session } from './session.entity.js';
export { Sessions } from './sessions.js';
export { Summaries } from './summaries.js';
export { SessionsModule } from './sessions.module.js';
export { Titles } from './titles.js';
export { Agents } from './agents.js';
export { Erasure } from './erasure.js';
export { allOf, Exporter } from './exporter.js';
export { Retention } from './retention.js';
export { type ChatAddress, type ChatAnswers, type ChatMessage, type ChatReply, Chats, type ChatTurn } from './chats.js';
export { Retries } from './retries.js';
export {
  joinedTo,
  lastPositionIn,
  type Message,
  messagesOf,
  type ShownMessage,
  showMessage,
  turnAt,
} from './message.js';
export { RightOfWay } from './right-of-way.js';
export { DirectRuns } from './direct-runs.js';
export { chatIdIn, chatKeyOf } from './chat-key.js';
export { Handoffs } from './handoffs.js';
export { type SessionEvent, SessionEvents } from './session-events.js';
export { Visitors } from './visitors.js';
