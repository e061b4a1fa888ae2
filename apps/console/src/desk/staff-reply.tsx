import { type ReactNode, useRef } from 'react';
import type { Run } from '../api/types.js';
import { Attachments } from '../chat/attachments.js';
import { Highlighted } from '../receipts/highlighted.js';
import { useSession } from '../sessions/open-session.js';
import { formatTime } from '../ui/format.js';
import { useKeepInView } from '../ui/use-keep-in-view.js';
import { Avatar } from './avatar.js';

/** A person's words, which stay as they were typed. */
export function StaffReply({ run }: { run: Run }): ReactNode {
  const { id, author_name, user_message, attachments, created_at, replaced } = run;
  const { route } = useSession();
  const element = useRef<HTMLElement>(null);
  const isLinked = route.runId === id;
  useKeepInView(element, isLinked);
  return (
    <article ref={element} className={`staff-reply accent ${replaced ? 'replaced' : ''}`}>
      <Avatar name={author_name} tone="accent" />
      <header>
        <b>{author_name ?? 'Staff'}</b>
        <span className="faint">
          {author_name && 'Staff · '}
          <time dateTime={created_at}>{formatTime(created_at)}</time>
        </span>
      </header>
      {user_message && (
        <p className="plain" dir="auto">
          <Highlighted text={user_message} find={isLinked ? route.find : undefined} />
        </p>
      )}
      <Attachments files={attachments} />
    </article>
  );
}
