import type { ReactNode } from 'react';
import { hasStatus } from '../api/explain.js';
import { Link } from '../routing/link.js';
import { Busy, Empty, Failure } from '../ui/states.js';

/** In place of something that has not loaded yet, or could not. */
export function Unavailable({ noun, error, retry }: { noun: string; error?: Error; retry: () => unknown }): ReactNode {
  if (!hasStatus(error, 404))
    return <div className="centred">{error ? <Failure error={error} retry={retry} /> : <Busy />}</div>;
  return (
    <Empty icon="search" title={`There is no such ${noun}`}>
      It was deleted, or belongs to another account. <Link to={{ page: 'new' }}>Start a session</Link>
    </Empty>
  );
}
