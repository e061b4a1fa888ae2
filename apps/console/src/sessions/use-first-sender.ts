import type { AgentCore } from 'agentcore/client';
import { api } from '../api/client.js';
import type { Session, Settings } from '../api/types.js';
import { held, type Slot } from '../api/use-stored.js';
import { draftNamed, moveDraft } from '../chat/draft.js';
import { type Sender, useSender } from '../chat/use-sender.js';
import { navigate, type Query } from '../routing/route.js';
import { useWorkspace } from '../shell/workspace.js';
import { type Notes, openingOf } from './titles.js';

interface Options {
  draftName: string;
  client: AgentCore;
  /** One of these two is set. */
  agent?: string;
  settings?: Settings;
  notes?: Notes;
  /** For the address of the session. */
  query?: Query;
  onSent?: () => void;
}

/** A session that was just made here. Its page opens with this, so that no key is pressed while there is no composer. */
export function justMade(sessionId: string): Slot<Session | undefined> {
  return held<Session | undefined>(`session.${sessionId}`, undefined);
}

/** Sends a message that makes its session, and goes there with whatever has been typed since. */
export function useFirstSender({ draftName, client, agent, settings, notes, query, onSent }: Options): Sender {
  const { sessions } = useWorkspace();
  return useSender({
    draftName,
    client,
    async deliver({ message, attachments, idempotencyKey, sessionKey }) {
      const metadata: Notes = { ...notes, opening: openingOf(message) };
      const { id } = await client.sessions.create({ ...settings, agent, metadata }, { idempotencyKey: sessionKey });
      // It may be the session of an earlier try, since when the settings have changed.
      if (settings) await api.sessions.update(id, settings);
      const session = (await api.sessions.get(id)) as Session;
      await client.runs.create(id, { message, attachments }, { idempotencyKey });
      return session;
    },
    onSent(session, hasLeft) {
      onSent?.();
      void sessions.reload();
      if (hasLeft) return;
      justMade(session.id).change(() => session);
      moveDraft(draftNamed(draftName), draftNamed(session.id));
      navigate({ page: 'session', sessionId: session.id, query });
    },
  });
}
