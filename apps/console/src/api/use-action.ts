import { useState } from 'react';

export interface Action {
  run: (work: () => Promise<unknown>) => void;
  isBusy: boolean;
  error?: Error;
}

/** The state of something that the user asked for, for its button and its error message. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  const run: Action['run'] = (work) => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (error: Error) => setState({ isBusy: false, error }),
    );
  };
  return { ...state, run };
}
