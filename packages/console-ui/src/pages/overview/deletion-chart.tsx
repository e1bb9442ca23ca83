import type { Period } from '@kascade/operations/journal';
import { useState } from 'react';
import { periodOptions } from '../../objects/periods.ts';
import { FromJournal } from '../../server/from-journal.tsx';
import { SLOW_MS, useLive } from '../../server/use-live.ts';
import { BarChart } from '../../ui/bar-chart.tsx';
import { Card } from '../../ui/card.tsx';
import { Select } from '../../ui/fields.tsx';
import { LatestDeletions } from './latest-deletions.tsx';

const series = [
  { name: 'deleted', tone: 'danger' },
  { name: 'held', tone: 'warning' },
  { name: 'scheduled', tone: 'info' },
] as const;

const dayAndTime = new Intl.DateTimeFormat(undefined, { weekday: 'short', hour: 'numeric', minute: '2-digit' });
const dateAndHour = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: 'numeric' });

export function DeletionChart() {
  const [period, setPeriod] = useState<Period>('24h');
  const deletions = useLive('deletions', { period }, SLOW_MS);
  const format = period === '7d' ? dateAndHour : dayAndTime;
  const menu = <Select label="Period" value={period} options={periodOptions} onChange={setPeriod} />;
  return (
    <Card title="Deletions" aside={menu}>
      <FromJournal query={deletions} what="the deletions">
        {({ intervals, latest }) => (
          <>
            <BarChart
              series={series}
              bars={intervals.map(({ from, counts }) => ({ from, label: format.format(from), counts }))}
            />
            <LatestDeletions deletions={latest} />
          </>
        )}
      </FromJournal>
    </Card>
  );
}
