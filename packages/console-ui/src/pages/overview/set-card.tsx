import { Link } from 'react-router';
import { addressOf } from '../../objects/addresses.ts';
import { statuses, statusNames } from '../../objects/statuses.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Card } from '../../ui/card.tsx';
import { Meter, Swatch } from '../../ui/meter.tsx';
import { capitalized, number } from '../../ui/words.ts';
import type { SetSummary } from './concerns.tsx';

function Counts({ set }: { set: SetSummary }) {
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
        {parts.length === 0 && <span className="muted">No objects</span>}
      </div>
    </div>
  );
}

function Budget({ budget }: Pick<SetSummary, 'budget'>) {
  if (!budget) return <p className="muted small">No deletion budget</p>;
  const { spent, max, per, exhausted } = budget;
  const tone = exhausted ? 'danger' : 'neutral';
  return (
    <div className="set-figure">
      <p className="toned small" data-tone={tone}>
        Deletion budget: {number(spent)} of {number(max)} per {per}
        {exhausted && ', exhausted'}
      </p>
      <Meter label="Deletion budget" parts={[{ name: 'spent', tone, count: spent }]} total={max} />
    </div>
  );
}

export function SetCard({ set }: { set: SetSummary }) {
  const health = <Badge tone={set.ready ? 'good' : 'danger'}>{set.ready ? 'Ready' : set.state}</Badge>;
  return (
    <Card title={set.name} aside={health}>
      <Counts set={set} />
      <Budget budget={set.budget} />
      {set.warnings.map((warning) => (
        <p key={warning} className="toned small" data-tone="warning">
          {capitalized(warning)}
        </p>
      ))}
    </Card>
  );
}
