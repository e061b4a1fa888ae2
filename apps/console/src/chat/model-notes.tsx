import { type ReactNode, useState } from 'react';
import type { Step } from '../api/types.js';
import type { RunView } from '../runs/use-run.js';
import { Icon } from '../ui/icon.js';
import { Busy } from '../ui/states.js';
import { useNow } from '../ui/use-now.js';

const PATIENCE_SECONDS = 15;

/** By the code of a failed attempt. Each follows the model's name. */
const TROUBLES: Record<string, string> = {
  rate_limited: 'was rate limited',
  server_error: 'had an error',
  connection_failed: 'could not be reached',
  idle_timeout: 'went silent',
  not_configured: 'is not configured',
  unauthorized: 'refused our key',
  quota_exceeded: 'is out of quota',
  context_overflow: 'found the request too long',
  rejected: 'refused the request',
};

/** An end user's step names neither model nor cause. */
function troubleIn({ payload: { model = 'The model', code } }: Step<'llm_retry'>): string {
  return `${model} ${TROUBLES[code] ?? 'gave no usable reply'}`;
}

/** Says so if a reply came from another model than was asked first. */
export function Fallback({ view }: { view: RunView }): ReactNode {
  for (const span of view.spans.toReversed()) {
    if (span.kind !== 'step' || span.step.step_type !== 'llm_call') continue;
    const { model } = span.step.payload;
    const failed = span.retries?.find(({ payload }) => payload.model !== model);
    if (failed)
      return (
        <p className="aside warning">
          <Icon name="retry" /> {troubleIn(failed)}, so the fallback {model} answered.
        </p>
      );
  }
  return null;
}

/** What the model is doing. It counts its silence from when it appears, so give it a new key at each sign of life. */
export function Thinking({ view: { steps = [], draft } }: { view: RunView }): ReactNode {
  const [since] = useState(Date.now);
  const seconds = Math.floor((useNow(1000) - since) / 1000);
  const isWriting = Boolean(draft.text || draft.calls.length);
  const last = steps.at(-1);
  const failed = last?.step_type === 'llm_retry' && !isWriting ? last : undefined;
  if (seconds < PATIENCE_SECONDS && !failed) return !isWriting && <Busy>Thinking…</Busy>;
  return (
    <Busy>
      {failed ? `${troubleIn(failed)}. Trying again…` : 'The model is slow to answer. Still waiting…'}
      {/* Or a screen reader would count aloud. */}
      {seconds >= PATIENCE_SECONDS && <span aria-hidden>{seconds} s</span>}
    </Busy>
  );
}
