import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { addressOf } from '../../objects/addresses.ts';
import { fullNameOf } from '../../objects/object-name.tsx';
import { statuses } from '../../objects/statuses.tsx';
import { WaitTime } from '../../objects/wait.tsx';
import type { ReportOf } from '../../server/request.ts';
import { Notice } from '../../ui/notice.tsx';
import { capitalized } from '../../ui/words.ts';
import './summary.css';

export type Found = NonNullable<ReportOf<'object'>['found']>;

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt className="muted small">{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** How the object stands, and why. */
export function Summary({ found: { row, waiting, explanation } }: { found: Found }) {
  const { object, set, source, copy, now } = explanation;
  return (
    <>
      {row?.reason && (
        <Notice tone={statuses[row.status].tone} title={statuses[row.status].meaning}>
          {capitalized(row.status === 'held' ? now.reason : row.reason)}{' '}
          {waiting?.at && (
            <>
              · <WaitTime item={waiting} />
            </>
          )}
        </Notice>
      )}
      <dl className="card facts">
        <Fact name="Set">{set ? <Link to={addressOf('/objects', { set })}>{set}</Link> : 'None'}</Fact>
        <Fact name="Source">{capitalized(source)}</Fact>
        <Fact name="Copy">
          {copy ? fullNameOf({ ...copy, kind: (copy.as ?? object).kind }) : 'None'}
          {copy?.terminating && ', terminating'}
        </Fact>
        <Fact name="Next step">{capitalized(now.effect)}</Fact>
      </dl>
    </>
  );
}
