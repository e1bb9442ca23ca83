import { Meter } from '../../ui/meter.tsx';
import { counted, number } from '../../ui/words.ts';
import type { SetSummary } from './concerns.tsx';

const MAX_TENANTS = 3;

interface UseProps {
  name: string;
  use: { spent: number; exhausted: boolean };
  limit: { max: number; per: string };
}

function Use({ name, use: { spent, exhausted }, limit: { max, per } }: UseProps) {
  const tone = exhausted ? 'danger' : 'neutral';
  return (
    <div className="set-figure">
      <p className="toned small" data-tone={tone}>
        {name}: {number(spent)} of {number(max)} per {per}
        {exhausted && ', exhausted'}
      </p>
      <Meter label={name} parts={[{ name: 'spent', tone, count: spent }]} total={max} />
    </div>
  );
}

/** A set's deletion budget, or those of the tenants that have spent most. */
export function Budget({ budget }: Pick<SetSummary, 'budget'>) {
  if (!budget) return <p className="muted small">No deletion budget</p>;
  const { tenants, max, per } = budget;
  if (!tenants) return <Use name="Deletion budget" use={budget} limit={budget} />;
  return (
    <div className="set-figure">
      <p className="muted small">
        Deletion budget: {number(max)} per {per} for each tenant
      </p>
      {tenants.slice(0, MAX_TENANTS).map((use) => (
        <Use key={use.tenant} name={use.tenant} use={use} limit={budget} />
      ))}
      {tenants.length > MAX_TENANTS && (
        <p className="muted small">And {counted(tenants.length - MAX_TENANTS, 'more tenant')}</p>
      )}
    </div>
  );
}
