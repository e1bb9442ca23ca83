import type { UseQueryResult } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { FieldDiffs } from '../../objects/field-diffs.tsx';
import { ChangeTable, Tally } from '../../objects/forecasts.tsx';
import { PlacedObjectLink } from '../../objects/object-link.tsx';
import { Loaded } from '../../server/loaded.tsx';
import type { ReportOf } from '../../server/request.ts';
import { Card } from '../../ui/card.tsx';
import { column, DataTable } from '../../ui/data-table.tsx';
import { Warnings } from '../../ui/notice.tsx';
import { Empty } from '../../ui/placeholder.tsx';
import { useFirst } from '../../ui/show-more.tsx';
import { counted } from '../../ui/words.ts';

type Plan = ReportOf<'plan'>;
type SettingChange = Plan['settings'][number];

const settingColumns = [
  column<SettingChange>('Setting', ({ setting }) => setting),
  column<SettingChange>('Would change', ({ from, to }) => (
    <>
      <span className="muted">{from} →</span> <strong>{to}</strong>
    </>
  )),
  column<SettingChange>('For', ({ objects }) => counted(objects, 'object')),
];

function Differences({ differences: { count, listed } }: Pick<Plan, 'differences'>) {
  const { shown, more } = useFirst(listed, 3);
  if (count === 0) return null;
  return (
    <>
      <h3 className="card-row">Fields that would change</h3>
      {shown.map((diff) => (
        <div key={JSON.stringify(diff.object)}>
          <div className="card-row">
            <PlacedObjectLink about={diff} />
          </div>
          <FieldDiffs fields={diff.fields} />
        </div>
      ))}
      {more}
      {!more && count > listed.length && (
        <p className="card-row muted small">
          And in {counted(count - listed.length, 'more object')}: <code>kascade plan -o json</code> has them all.
        </p>
      )}
    </>
  );
}

function Planned({ plan: { changes, settings, differences, unchanged, warnings } }: { plan: Plan }) {
  return (
    <>
      <Warnings warnings={warnings} />
      {changes.length > 0 && <ChangeTable changes={changes} />}
      {settings.length > 0 && <DataTable label="Settings" columns={settingColumns} rows={settings} short />}
      <Differences differences={differences} />
      {changes.length + settings.length + differences.count === 0 && (
        <Empty icon={CircleCheck} title="No object would change" />
      )}
      <p className="card-row muted small">{counted(unchanged, 'object')} would get no step now.</p>
    </>
  );
}

export function PlanCard({ query }: { query: UseQueryResult<Plan> }) {
  return (
    <Card title="Plan for live objects" aside={query.data && <Tally changes={query.data.changes} />} flush>
      <Loaded query={query} what="the plan">
        {(plan) => <Planned plan={plan} />}
      </Loaded>
    </Card>
  );
}
