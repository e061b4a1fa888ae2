import type { ReactNode } from 'react';
import { IconButton } from '../ui/icon.js';
import { SIDEBAR_ID } from './sidebar.js';

interface Props {
  title: string;
  /** Shown in place of the title. */
  heading?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, heading = title, actions, children }: Props): ReactNode {
  return (
    <div className="page">
      <title>{`${title} · AgentCore`}</title>
      <header className="bar">
        <IconButton className="icon-button menu-button" icon="menu" label="Menu" popoverTarget={SIDEBAR_ID} />
        <h1>{heading}</h1>
        {actions}
      </header>
      {children}
    </div>
  );
}
