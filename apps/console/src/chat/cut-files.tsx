import { type ReactNode, useCallback } from 'react';
import { api } from '../api/client.js';
import { useLoad } from '../api/use-load.js';
import { Icon } from '../ui/icon.js';

/** Names the files of a run's message that its model got only in part. */
export function CutFiles({ runId }: { runId: string }): ReactNode {
  const { data: files } = useLoad(useCallback(() => api.runs.attachments(runId), [runId]));
  return files?.items
    .filter(({ is_cut, left_out }) => is_cut || left_out.length)
    .map(({ id, name, is_cut, left_out }) => (
      <p key={id} className="aside warning">
        <Icon name="document" />
        <span>
          <b>{name}</b> {is_cut ? 'is too long and was cut: the model got only its start.' : 'was not read whole.'}
          {left_out.length > 0 && ` Left out: ${left_out.join('; ')}.`}
        </span>
      </p>
    ));
}
