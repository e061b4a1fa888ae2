// The one place that says what was said in a turn, by whom, and who may read it.
import { type Caller, isCustomer } from '#auth';
import { type Attachment, filesOf, replyOf, type SessionRun, type Trigger } from '#runs';

/** The `team` speaks to its agent through a schedule, and the `server` tells it of a call's outcome. */
type Author = 'user' | 'agent' | 'staff' | 'team' | 'server';

export interface Message {
  id: string;
  run_id: string;
  author: Author;
  /** For staff. Null if their account has no name. */
  author_name?: string | null;
  text: string;
  attachments?: Attachment[];
  /** Its place in the session. */
  position: number;
}

/** A message as clients get it. */
export interface ShownMessage extends Pick<Message, 'id' | 'run_id' | 'author_name' | 'attachments'> {
  role: 'user' | 'assistant';
  author: 'user' | 'agent' | 'staff';
  content: string;
}

/** Room for the opening, the reply, and three for each message that joins: what it overtook, itself and a hook's answer. */
const POSITIONS_IN_A_TURN = 512;

/** In an inner run, the agent that hands the work over stands in the user's place. */
const AUTHORS: Record<Trigger, Author> = {
  message: 'user',
  agent: 'user',
  background: 'user',
  schedule: 'team',
  workflow: 'team',
  result: 'server',
  staff: 'staff',
};

const OWN_ID = /^(.{36}):user$/;

export const turnAt = (position: number): number => Math.floor(position / POSITIONS_IN_A_TURN);
export const lastPositionIn = (turn: number): number => (turn + 1) * POSITIONS_IN_A_TURN - 1;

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
  return {
    id: author === 'staff' ? run.id : (run.message_id ?? `${run.id}:user`),
    run_id: run.id,
    author,
    author_name: run.options.author?.name,
    text: run.user_message,
    attachments: run.options.attachments,
    position: run.turn * POSITIONS_IN_A_TURN,
  };
}

/** The messages that joined a run, read or not, in order. */
export function joinedTo({ id, turn, inbox }: SessionRun): Message[] {
  return (inbox ?? []).map(({ message, message_id }, index) => ({
    id: message_id ?? `${id}:user:${index + 1}`,
    run_id: id,
    author: 'user',
    text: message,
    position: turn * POSITIONS_IN_A_TURN + 3 * index + 2,
  }));
}

export function messagesOf(caller: Caller, run: SessionRun): Message[] {
  const ofAgent = (text: string | null | undefined, position: number, id = `${run.id}:${position}`): Message[] =>
    typeof text === 'string' ? [{ id, run_id: run.id, author: 'agent', text, position }] : [];
  const opening = openingOf(caller, run);
  const joined = joinedTo(run).flatMap((message, index) => [
    ...ofAgent(run.inbox?.[index]?.overtaken, message.position - 1),
    message,
    ...ofAgent(run.inbox?.[index]?.reply, message.position + 1),
  ]);
  const reply = ofAgent(replyOf(run.ending), lastPositionIn(run.turn), run.id);
  return [
    ...(opening ? [opening] : []),
    ...joined,
    ...reply.map((message) => ({ ...message, attachments: filesOf(run.ending) })),
  ];
}

export function showMessage({ id, run_id, author, author_name, text, attachments }: Message): ShownMessage {
  const shown = author === 'agent' || author === 'staff' ? author : 'user';
  return {
    id,
    role: shown === 'user' ? 'user' : 'assistant',
    author: shown,
    author_name,
    content: text,
    run_id,
    attachments,
  };
}

function mayRead(caller: Caller, author: Author): boolean {
  return author !== 'team' || !isCustomer(caller);
}
