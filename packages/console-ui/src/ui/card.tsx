import { type ReactNode, useId } from 'react';
import './card.css';

interface Props {
  title: string;
  before?: ReactNode;
  /** Stands opposite the title. */
  aside?: ReactNode;
  /** For a table or a list of rows, which reaches the card's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, before, aside, flush, children }: Props) {
  const titleId = useId();
  return (
    <section className="card" aria-labelledby={titleId}>
      <header className="card-header">
        {before}
        <h2 id={titleId}>{title}</h2>
        {aside}
      </header>
      <div className={flush ? 'card-rows' : 'card-body stack'}>{children}</div>
    </section>
  );
}
