import type { ReactNode } from 'react';
import type { RunStatus, RunSummary } from '../api/types.js';
import { STATUSES } from './status.js';

export function StatusBadge({ status }: { status: RunStatus }): ReactNode {
  const { label, tone } = STATUSES[status];
  return <span className={`badge ${tone}`}>{label}</span>;
}

export function FeedbackBadge({
  feedback,
  byStaff,
}: Partial<Pick<RunSummary, 'feedback'>> & { byStaff?: true }): ReactNode {
  return (
    feedback && (
      <span className={`badge ${feedback.rating === 'up' ? 'good' : 'danger'}`}>
        {byStaff ? 'Staff rated' : 'Rated'} {feedback.rating}
      </span>
    )
  );
}
