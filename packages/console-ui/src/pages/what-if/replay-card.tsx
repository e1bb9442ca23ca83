import type { Difference, Period } from '@kascade/operations/journal';
import { useQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { useState } from 'react';
import { PlacedObjectLink } from '../../objects/object-link.tsx';
import { periodOptions } from '../../objects/periods.ts';
import { FromJournal } from '../../server/from-journal.tsx';
import type { ReportOf } from '../../server/request.ts';
import { liveQuery } from '../../server/use-live.ts';
import { Card } from '../../ui/card.tsx';
import { column, DataTable } from '../../ui/data-table.tsx';
import { Select } from '../../ui/fields.tsx';
import { Notice, Warnings } from '../../ui/notice.tsx';
import { Empty } from '../../ui/placeholder.tsx';
import { counted, number } from '../../ui/words.ts';

const columns = [
  column<Difference>('Object', (difference) => <PlacedObjectLink about={difference} />),
  column<Difference>('Would have been', ({ recorded, replayed, reason }) => (
    <>
      <span className="muted">{recorded} →</span> <strong>{replayed}</strong>
      <div className="muted small">{reason}</div>
    </>
  )),
];

function Replayed({ replay: { decisions, summary, changes, warnings } }: { replay: ReportOf<'replay'> }) {
  const unlisted = changes.count - changes.listed.length;
  return (
    <>
      <Warnings warnings={warnings} />
      {changes.count > 0 ? (
        <>
          <Notice tone="info" title={summary.map(({ text }) => text).join('\n')} />
          <DataTable label="Differences" columns={columns} rows={changes.listed} />
        </>
      ) : (
        <Empty
          icon={History}
          title={decisions > 0 ? 'Nothing would have gone otherwise' : 'Nothing was decided in this period'}
        />
      )}
      <p className="card-row muted small">
        {counted(decisions, 'Decision')} replayed.
        {unlisted > 0 && ` ${number(unlisted)} more differences are not listed.`}
      </p>
    </>
  );
}

export function ReplayCard({ draft }: { draft: string }) {
  const [period, setPeriod] = useState<Period>('24h');
  const query = useQuery({
    ...liveQuery('replay', { draft, period }),
    refetchInterval: false,
    refetchOnWindowFocus: false,
  });
  const menu = <Select label="Period" value={period} options={periodOptions} onChange={setPeriod} />;
  return (
    <Card title="Replay of the past" aside={menu} flush>
      <FromJournal query={query} what="the replay">
        {(replay) => <Replayed replay={replay} />}
      </FromJournal>
    </Card>
  );
}
