import type { ReactNode } from 'react';
import { IconButton } from '../ui/icon.js';
import { openMenu } from './sidebar.js';
import { useWorkspace } from './workspace.js';

interface Props {
  title: string;
  /** Shown in place of the title. */
  heading?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, heading, actions, children }: Props): ReactNode {
  const { count } = useWorkspace().waiting;
  return (
    <div className="page">
      <title>{`${count && `(${count}) `}${title} · AgentCore`}</title>
      <header className="bar">
        <IconButton className="icon-button menu-button" icon="menu" label="Menu" onClick={openMenu} />
        <h1 tabIndex={-1}>{heading ?? <span className="clipped">{title}</span>}</h1>
        {actions}
      </header>
      {children}
    </div>
  );
}
