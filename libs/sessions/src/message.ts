// The one place that says what was said in a turn, by whom, and who may read it.
import { type Caller, isCustomer } from '#auth';
import { type Attachment, filesOf, replyOf, type SessionRun, type Trigger } from '#runs';

/** The `team` speaks to its agent through a schedule, and the `server` tells it of a call's outcome. */
type Author = 'user' | 'agent' | 'team' | 'server';

export interface Message {
  id: string;
  author: Author;
  text: string;
  attachments?: Attachment[];
  /** Its place in the session: `2 * turn` for the message that opens a turn, and the next for its reply. */
  position: number;
}

/** In an inner run, the agent that hands the work over stands in the user's place. */
const AUTHORS: Record<Trigger, Author> = {
  message: 'user',
  agent: 'user',
  background: 'user',
  schedule: 'team',
  result: 'server',
};

const OWN_ID = /^(.{36}):user$/;

/** The run that a message's id names, if the id is one of ours. */
export function runIdIn(messageId: string): string | undefined {
  return OWN_ID.exec(messageId)?.[1];
}

/** What the run was started with. It is empty if the caller may not read it. */
export function startingTextOf(caller: Caller, { trigger, user_message }: SessionRun): string {
  return mayRead(caller, AUTHORS[trigger]) ? user_message : '';
}

/** The message that opens a turn, if it is part of the conversation for this caller. */
export function openingOf(caller: Caller, run: SessionRun): Message | undefined {
  const author = AUTHORS[run.trigger];
  if (author === 'server' || !mayRead(caller, author)) return undefined;
  const id = run.message_id ?? `${run.id}:user`;
  return { id, author, text: run.user_message, attachments: run.options.attachments, position: 2 * run.turn };
}

export function messagesOf(caller: Caller, run: SessionRun): Message[] {
  const opening = openingOf(caller, run);
  const messages = opening ? [opening] : [];
  const reply = replyOf(run.ending);
  const attachments = filesOf(run.ending);
  if (reply !== undefined)
    messages.push({ id: run.id, author: 'agent', text: reply, attachments, position: 2 * run.turn + 1 });
  return messages;
}

function mayRead(caller: Caller, author: Author): boolean {
  return author !== 'team' || !isCustomer(caller);
}
