import './dialog.css';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { useAction } from '../api/use-action.js';
import { Form } from './form.js';
import { Failure } from './states.js';
import { SteadyButton } from './steady-button.js';
import { useReturnFocus } from './use-return-focus.js';

interface Props {
  title: string;
  /** The label of the button that confirms. */
  verb: string;
  isDestructive?: boolean;
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A modal form, open for as long as it is rendered. It closes once `onConfirm` succeeds. */
export function Dialog({ title, verb, isDestructive, onConfirm, onClose, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const { run, isBusy, error } = useAction();
  useReturnFocus();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  const Confirm = isDestructive ? SteadyButton : 'button';

  return (
    <dialog ref={dialog} className="dialog" aria-labelledby={titleId} onClose={onClose}>
      <Form onSubmit={() => run(() => onConfirm().then(close))}>
        <h2 id={titleId}>{title}</h2>
        <div className="dialog-body">{children}</div>
        <footer>
          <Failure error={error} />
          <button type="button" className="button" onClick={close}>
            Cancel
          </button>
          <Confirm type="submit" className={`button ${isDestructive ? 'destructive' : 'primary'}`} aria-busy={isBusy}>
            {verb}
          </Confirm>
        </footer>
      </Form>
    </dialog>
  );
}
