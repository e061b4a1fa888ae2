// A client of the public API. It imports only types from the server's libraries, and so starts at once.
import { type AgentCore, AgentCoreError } from '#client';
import { StartError } from '#core';
import { explain, hasStatus } from './connect.js';
import { followRun, type Outcome } from './follow-run.js';
import { ask } from './keyboard.js';
import { type NewSessionOptions, openSession, pickSession, type Session, unfinishedRuns } from './open-session.js';
import { oneLine } from './printable.js';
import { note } from './screen.js';
import { signIn, type SignInOptions } from './sign-in.js';

export interface ChatOptions extends SignInOptions, NewSessionOptions {
  session?: string;
  query?: string;
}

// 1 is for all that kept a run from being seen to its end, as it is for a mistake in the options.
const EXIT_STATUS: Record<Outcome, number> = {
  completed: 0,
  failed: 2,
  needs_input: 3,
  needs_approval: 4,
  waiting: 4,
  cancelled: 5,
  interrupted: 130,
};
const MAX_STDIN_BYTES = 1024 * 1024;
const RECAP_MESSAGES = 4;
const RECAP_LENGTH = 300;

export async function chat(options: ChatOptions): Promise<void> {
  // Such as `| head`: the run's ending still decides the exit status.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  await talk(options).catch((error: unknown) => {
    throw error instanceof AgentCoreError ? new StartError(explain(error)) : error;
  });
}

async function talk(options: ChatOptions): Promise<void> {
  const api = await signIn(options, options.query !== undefined);
  const message = options.query ?? (process.stdin.isTTY ? undefined : await readStdin());
  if (message === undefined) await converse(api, options);
  else process.exitCode = EXIT_STATUS[await answerOnce(api, options, message)];
}

async function answerOnce(api: AgentCore, options: ChatOptions, message: string): Promise<Outcome> {
  if (!message.trim()) throw new StartError('The message is empty. Give one with -q, or on stdin.');
  const session = await openSession(api, options.session ?? null, options);
  if (unfinishedRuns(session).length) note('Waiting for an earlier run of this session to end.', 'yellow');
  const outcome = await followRun(api, submit(api, session, message), false);
  if (['needs_input', 'needs_approval', 'waiting'].includes(outcome)) note(howToGoOn(session));
  return outcome;
}

async function converse(api: AgentCore, options: ChatOptions): Promise<void> {
  const wantsNew = options.agent !== undefined || options.tools !== undefined;
  const id = options.session ?? (wantsNew ? null : await pickSession(api));
  if (id === undefined) return;
  const session = await openSession(api, id, options);
  if (session.agent) note(`Agent: ${session.agent}`);
  if (session.tools_enabled) note(`Tools: ${session.tools_enabled.join(', ') || 'none'}`);
  note('Ctrl-C cancels a run. Ctrl-D leaves.');
  if (session.runs.length) await recap(api, session);

  // Through npx a Ctrl-C comes twice, and the second may come after its run has ended.
  process.on('SIGINT', () => undefined);
  const follow = (starting: Promise<string>): Promise<unknown> =>
    followRun(api, starting, true).catch((error: unknown) => {
      if (error instanceof StartError) return note(error.message, 'red');
      if (!(error instanceof AgentCoreError) || hasStatus(error, 401, 404)) throw error;
      note(explain(error), 'red');
    });
  for (const run of unfinishedRuns(session)) {
    note(`\nPicking up the unfinished run: ${oneLine(run.user_message, RECAP_LENGTH)}`, 'bold');
    await follow(Promise.resolve(run.id));
  }
  const history: string[] = [];
  for (;;) {
    note('');
    const message = await ask('> ', { history });
    if (message === undefined) return note(howToGoOn(session));
    if (message) await follow(submit(api, session, message));
  }
}

async function recap(api: AgentCore, { id }: Session): Promise<void> {
  const { items: messages } = await api.sessions.messages(id);
  note('');
  for (const { role, content } of messages.slice(-RECAP_MESSAGES)) {
    note(`${role === 'user' ? '> ' : ''}${oneLine(content, RECAP_LENGTH)}`);
  }
}

async function submit(api: AgentCore, { id }: Session, message: string): Promise<string> {
  return (await api.runs.create(id, { message })).run_id;
}

const howToGoOn = ({ id }: Session): string => `Go on with --session ${id}`;

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_STDIN_BYTES) throw new StartError('The message on stdin is over 1 MiB.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString().trimEnd();
}
