import { type ReactNode, useSyncExternalStore } from 'react';
import type { Receipt, Source } from '../api/types.js';
import { Link } from '../routing/link.js';

import { useSession } from '../sessions/open-session.js';
import { useWorkspace } from '../shell/workspace.js';
import { Icon } from '../ui/icon.js';
import { Marked } from './highlighted.js';
import { excerptOf } from './pieces.js';
import { describeSource, routeToSource, spellingOf } from './sources.js';

interface Props {
  runId: string;
  toolName: string;
  receipts: Receipt[];
}

/** Each value of a call, with the words around it in its source. */
export function ReceiptList({ runId, toolName, receipts }: Props): ReactNode {
  const { session, runs, traceOf } = useSession();
  const { tools } = useWorkspace();

  const quote = (source: Source | null, find: string): ReactNode => {
    switch (source?.kind) {
      case 'user':
        return <Excerpt text={runs.find(({ id }) => id === (source.run_id ?? runId))?.user_message} find={find} />;
      case 'tool_result':
      case 'knowledge':
        return <ResultExcerpt runId={source.run_id} seq={source.seq} find={find} />;
      case 'system':
        return <Excerpt text={session.system_prompt ?? ''} find={find} />;
      case 'schema': {
        const tool = tools.find(({ name }) => name === toolName);
        return <Excerpt text={tool && `${tool.description} ${JSON.stringify(tool.parameters)}`} find={find} />;
      }
      case 'file':
      case 'memory':
        return null;
      case undefined:
        return <small>No message, result or memory vouches for it.</small>;
    }
  };

  return (
    <ul className="receipts card" aria-label="Receipts">
      {receipts.map((receipt, index) => {
        const { value, source } = receipt;
        const to = routeToSource(receipt, runId, traceOf);
        const content = (
          <>
            <Icon name={source ? 'check' : 'alert'} />
            <code className="clipped">{value}</code>
            <span className="origin">
              {describeSource(source, runId)}
              {to && <Icon name="chevron" />}
            </span>
            {quote(source, spellingOf(receipt))}
          </>
        );
        return (
          <li key={index} className={source ? 'good' : 'danger'}>
            {to ? <Link to={to}>{content}</Link> : <div>{content}</div>}
          </li>
        );
      })}
    </ul>
  );
}

function ResultExcerpt({ runId, seq, find }: { runId: string; seq: number; find: string }): ReactNode {
  const feed = useSession().feedOf(runId);
  const step = useSyncExternalStore(feed.subscribe, feed.snapshot).steps?.[seq - 1];
  return (
    step?.step_type === 'tool_result' && <Excerpt label={step.payload.name} text={step.payload.result} find={find} />
  );
}

function Excerpt({ label, text = '', find }: { label?: string; text?: string; find: string }): ReactNode {
  const excerpt = excerptOf(text, find);
  return (
    excerpt && (
      <small>
        {label && <code>{label}: </code>}
        <Marked text={excerpt} find={find} />
      </small>
    )
  );
}
