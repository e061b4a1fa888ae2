import type { AgentCore } from '#client';
import { StartError } from '#core';
// eslint-disable-next-line no-restricted-imports -- the library's index would load the whole server
import { BUILT_IN_TOOLS } from '../../../../libs/tools/src/builtin/names.js';
import { ask } from './keyboard.js';
import { oneLine } from './printable.js';
import { note } from './screen.js';

const SESSIONS_OFFERED = 9;
const NAME_LENGTH = 60;

export type Session = Awaited<ReturnType<AgentCore['sessions']['get']>>;

/** What a new session is made with. */
export interface NewSessionOptions {
  agent?: string;
  tools?: string;
}

/** Lets the user choose among their latest sessions. Gives an id, `null` for a new one, or undefined to leave. */
export async function pickSession(api: AgentCore): Promise<string | null | undefined> {
  const { items: sessions } = await api.sessions.list({ limit: SESSIONS_OFFERED });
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

/** Reads the session, or makes one: with the agent, or else with the tools, by default the built-in ones. */
export async function openSession(
  api: AgentCore,
  id: string | null,
  { agent, tools }: NewSessionOptions,
): Promise<Session> {
  if (id !== null) return api.sessions.get(id);
  const fields = agent === undefined ? { tools_enabled: await toolsNamed(api, tools) } : { agent };
  return { ...(await api.sessions.create(fields)), runs: [] };
}

async function toolsNamed(api: AgentCore, tools: string | undefined): Promise<string[]> {
  if (tools === undefined) return BUILT_IN_TOOLS;
  const known = (await api.tools.list()).items.map(({ name }) => name);
  return (tools.match(/[^\s,]+/g) ?? []).flatMap((wanted) => {
    if (!wanted.endsWith('*')) return wanted;
    const found = known.filter((name) => name.startsWith(wanted.slice(0, -1)));
    if (!found.length) throw new StartError(`--tools: no tool matches ${wanted}.`);
    return found;
  });
}

/** Oldest first. */
export function unfinishedRuns({ runs }: Session): Session['runs'] {
  return runs.filter(({ status }) => ['queued', 'running', 'needs_approval', 'waiting'].includes(status)).reverse();
}
