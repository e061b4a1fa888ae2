import type { ReactNode } from 'react';
import { explain } from '../api/explain.js';
import type { List } from '../api/use-load.js';
import { Icon, type IconName } from './icon.js';

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Busy({ children = 'Loading…' }: { children?: ReactNode }): ReactNode {
  return (
    <p className="busy" role="status">
      <span className="spinner" /> {children}
    </p>
  );
}

export function Failure({ error, retry }: { error?: Error; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  return (
    <div className="notice danger" role="alert">
      <Icon name="alert" />
      <span>{explain(error)}</span>
      {retry && (
        <button type="button" className="text-button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** Whatever a list has to say besides its items: that it is loading, that it failed, or that there is more. */
export function ListState({ list, more = 'Show more' }: { list: List<unknown>; more?: string }): ReactNode {
  if (list.error) return <Failure error={list.error} retry={list.reload} />;
  if (!list.data) return <Busy />;
  return (
    list.showMore && (
      <button type="button" className="button quiet more" onClick={list.showMore}>
        {more}
      </button>
    )
  );
}
