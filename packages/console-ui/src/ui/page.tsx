import type { ReactNode } from 'react';
import './page.css';

const LONG_TITLE = 63;

interface Props {
  title: string;
  /** Stands beside the title. */
  badge?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badge, lead, actions, children }: Props) {
  return (
    <>
      <title>{`${title} · Kascade`}</title>
      <header className="page-header">
        <div>
          <div className="cluster">
            <h1 data-long={title.length > LONG_TITLE || undefined}>{title}</h1>
            {badge}
          </div>
          <p className="muted">{lead}</p>
        </div>
        {actions}
      </header>
      {children}
    </>
  );
}
