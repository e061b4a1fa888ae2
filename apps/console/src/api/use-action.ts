import { useRef, useState } from 'react';

export interface Action {
  run: (work: () => Promise<unknown>) => void;
  isBusy: boolean;
  error?: Error;
}

/** The state of something that the user asked for, for its button and its error message. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  // Two presses can come before the state has changed.
  const isRunning = useRef(false);
  const run: Action['run'] = (work) => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    work()
      .finally(() => (isRunning.current = false))
      .then(
        () => setState({ isBusy: false }),
        (error: Error) => setState({ isBusy: false, error }),
      );
  };
  return { ...state, run };
}
