import type { ReactNode } from 'react';
import { useSession } from '../sessions/open-session.js';
import { Icon } from '../ui/icon.js';
import { Said, TextPart } from './parts.js';

/** The whole trace of a run whose trigger is `staff`. */
export function StaffReply({ runId }: { runId: string }): ReactNode {
  const reply = useSession().runs.find(({ id }) => id === runId);
  return (
    <section className="detail" aria-label="Step" tabIndex={0}>
      <header className="neutral">
        <Icon name="person" />
        <h3 className="clipped">Reply from {reply?.author_name ?? 'staff'}</h3>
      </header>
      <p className="muted">A person wrote it, so it has no steps.</p>
      {reply?.user_message && <Said text={reply.user_message} />}
      <TextPart title="Files" text={reply?.attachments?.map(({ name }) => name).join('\n')} />
    </section>
  );
}
