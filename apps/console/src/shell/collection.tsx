import './collection.css';
import { type ReactNode, useEffect, useRef } from 'react';
import { useAction } from '../api/use-action.js';
import { useStored, without } from '../api/use-stored.js';
import { Form, Input } from '../ui/form.js';
import { formatTime } from '../ui/format.js';
import { Failure } from '../ui/states.js';
import { Page } from './page.js';

interface Props {
  title: string;
  about?: string;
  actions?: ReactNode;
  /** For tables and charts. */
  isWide?: boolean;
  children: ReactNode;
}

/** A page that scrolls as one column. */
export function Collection({ title, about, actions, isWide, children }: Props): ReactNode {
  return (
    <Page title={title} actions={actions}>
      <div className="scroller" role="group" aria-label="Content" tabIndex={0}>
        <div className={`collection column ${isWide ? 'wide' : ''}`}>
          {about && <p className="muted">{about}</p>}
          {children}
        </div>
      </div>
    </Page>
  );
}

interface AddProps {
  label: string;
  placeholder: string;
  verb: string;
  onAdd: (text: string) => Promise<unknown>;
}

export function AddForm({ label, placeholder, verb, onAdd }: AddProps): ReactNode {
  const [text, changeText] = useStored(label, '');
  const { run, isBusy, error } = useAction();
  return (
    <>
      <Form className="add" onSubmit={() => run(() => onAdd(text).then(() => changeText(without(text))))}>
        <Input
          aria-label={label}
          placeholder={placeholder}
          required
          value={text}
          onChange={(typed) => changeText(() => typed)}
        />
        <button className="button primary" aria-busy={isBusy}>
          {verb}
        </button>
      </Form>
      <Failure error={error} />
    </>
  );
}

interface ItemProps {
  createdAt: string;
  action: ReactNode;
  /** Whether the page's address names it. */
  isLinked?: boolean;
  children: ReactNode;
}

export function Item({ createdAt, action, isLinked, children }: ItemProps): ReactNode {
  const element = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isLinked) element.current?.scrollIntoView({ block: 'nearest' });
  }, [isLinked]);
  return (
    <li ref={element} aria-current={isLinked}>
      <div>
        <p className="plain" dir="auto">
          {children}
        </p>
        <time className="faint" dateTime={createdAt}>
          {formatTime(createdAt)}
        </time>
      </div>
      {action}
    </li>
  );
}
