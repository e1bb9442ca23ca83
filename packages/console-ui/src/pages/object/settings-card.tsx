import type { ReportOf } from '../../server/request.ts';
import { Card } from '../../ui/card.tsx';
import { column, DataTable } from '../../ui/data-table.tsx';

type Setting = NonNullable<ReportOf<'object'>['found']>['settings'][number];

/** What somebody has set stands out from what is built in. */
const columns = [
  column<Setting>('Setting', ({ name }) => name),
  column<Setting>('Value', ({ value, builtIn }) =>
    builtIn ? <span className="muted">{value}</span> : <strong>{value}</strong>,
  ),
  column<Setting>('From', ({ origin, builtIn }) => <span className={builtIn ? 'muted' : undefined}>{origin}</span>),
];

export function SettingsCard({ settings }: { settings: Setting[] }) {
  return (
    <Card title="Settings" flush>
      <DataTable label="Settings" columns={columns} rows={settings} short />
    </Card>
  );
}
