import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { Failure } from './states.js';

interface Props {
  className?: string;
  onPress: () => Promise<unknown>;
  children: ReactNode;
}

/** A button that makes one request, and says beside itself if that fails. */
export function ActionButton({ className = 'button', onPress, children }: Props): ReactNode {
  const { run, isBusy, error } = useAction();
  return (
    <>
      <button
        type="button"
        className={className}
        aria-busy={isBusy}
        onClick={({ detail }) => detail <= 1 && run(onPress)}
      >
        {children}
      </button>
      <Failure error={error} />
    </>
  );
}
