import { StartError } from '#errors';
import type { RunStatus } from '#runs';
import type { ApiClient } from './api-client.js';
import { ask } from './keyboard.js';
import { oneLine } from './printable.js';
import { note } from './screen.js';

const SESSIONS_OFFERED = 9;
const NAME_LENGTH = 60;

export interface Session {
  id: string;
  name: string | null;
  created_at: string;
  tools_enabled: string[];
  /** Newest first. */
  runs: { id: string; status: RunStatus; user_message: string }[];
}

/** Lets the user choose among their latest sessions. Gives an id, `null` for a new one, or undefined to leave. */
export async function pickSession(api: ApiClient): Promise<string | null | undefined> {
  const sessions = await api.send<Session[]>('GET', `/sessions?limit=${SESSIONS_OFFERED}`);
  if (!sessions.length) return null;
  for (const [index, { name, created_at }] of sessions.entries()) {
    note(`${index + 1}  ${new Date(created_at).toLocaleString()}  ${oneLine(name ?? 'Untitled', NAME_LENGTH)}`);
  }
  for (;;) {
    const answer = await ask("A session's number, or Enter for a new one: ");
    if (!answer) return answer === '' ? null : undefined;
    const picked = sessions[Number(answer) - 1];
    if (picked) return picked.id;
  }
}

/** Reads the session, or makes one with these tools: by default the built-in ones. */
export async function openSession(api: ApiClient, id: string | null, tools: string | undefined): Promise<Session> {
  return api.send<Session>('GET', `/sessions/${encodeURIComponent(id ?? (await createSession(api, tools)))}`);
}

async function createSession(api: ApiClient, tools: string | undefined): Promise<string> {
  if (tools === undefined) return (await api.send<{ session_id: string }>('POST', '/api/v1/auth/session')).session_id;
  const known = (await api.send<{ name: string }[]>('GET', '/tools')).map(({ name }) => name);
  const tools_enabled = (tools.match(/[^\s,]+/g) ?? []).flatMap((wanted) => {
    if (!wanted.endsWith('*')) return wanted;
    const found = known.filter((name) => name.startsWith(wanted.slice(0, -1)));
    if (!found.length) throw new StartError(`--tools: no tool matches ${wanted}.`);
    return found;
  });
  return (await api.send<Session>('POST', '/sessions', { tools_enabled })).id;
}

/** Oldest first. */
export function unfinishedRuns({ runs }: Session): Session['runs'] {
  return runs.filter(({ status }) => ['queued', 'running', 'needs_approval'].includes(status)).reverse();
}
