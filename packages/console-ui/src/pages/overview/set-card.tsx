import { Link } from 'react-router';
import { addressOf } from '../../objects/addresses.ts';
import { statuses, statusNames } from '../../objects/statuses.tsx';
import { useSeesAll } from '../../shell/console-state.ts';
import { Badge } from '../../ui/badge.tsx';
import { Card } from '../../ui/card.tsx';
import { Meter, Swatch } from '../../ui/meter.tsx';
import { capitalized, counted, number } from '../../ui/words.ts';
import { Budget } from './budget.tsx';
import type { SetSummary } from './concerns.tsx';

function Counts({ set }: { set: SetSummary }) {
  const seesAll = useSeesAll();
  const parts = statusNames
    .map((name) => ({ name, tone: statuses[name].tone, count: set.counts[name] ?? 0 }))
    .filter(({ count }) => count > 0);
  return (
    <div className="set-figure">
      <Meter label="Objects by status" parts={parts} />
      <div className="set-counts">
        {parts.map(({ name, tone, count }) => (
          <Link key={name} to={addressOf('/objects', { set: set.name, status: name })}>
            <Swatch tone={tone} />
            <strong>{number(count)}</strong> {name}
          </Link>
        ))}
        {parts.length === 0 && <span className="muted">{seesAll ? 'No objects' : 'No object can be seen'}</span>}
      </div>
    </div>
  );
}

/** Folded, since they are about the spec, and can wait for the morning. */
function SetWarnings({ warnings }: Pick<SetSummary, 'warnings'>) {
  if (warnings.length === 0) return null;
  return (
    <details className="set-warnings small">
      <summary className="toned" data-tone="warning">
        {counted(warnings.length, 'warning')}
      </summary>
      {warnings.map((warning) => (
        <p key={warning}>{capitalized(warning)}</p>
      ))}
    </details>
  );
}

export function SetCard({ set }: { set: SetSummary }) {
  const health = <Badge tone={set.ready ? 'good' : 'danger'}>{set.ready ? 'Ready' : set.state}</Badge>;
  return (
    <Card title={set.name} aside={health}>
      <Counts set={set} />
      <Budget budget={set.budget} />
      <SetWarnings warnings={set.warnings} />
    </Card>
  );
}
