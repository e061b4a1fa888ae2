import './collection.css';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { Form, Input } from '../ui/form.js';
import { formatTime } from '../ui/format.js';
import { Failure } from '../ui/states.js';
import { Page } from './page.js';

/** A page of things that the user adds and deletes. */
export function Collection({
  title,
  about,
  children,
}: {
  title: string;
  about: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Page title={title}>
      <div className="scroller">
        <div className="collection column">
          <p className="muted">{about}</p>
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
  const [text, setText] = useState('');
  const { run, isBusy, error } = useAction();
  return (
    <>
      <Form className="add" onSubmit={() => run(() => onAdd(text).then(() => setText('')))}>
        <Input aria-label={label} placeholder={placeholder} required value={text} onChange={setText} />
        <button className="button primary" disabled={isBusy}>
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
