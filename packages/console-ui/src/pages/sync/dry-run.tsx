import type { SyncRequestSpec } from '@kascade/api';
import { CircleCheck } from 'lucide-react';
import { ChangeTable, Tally } from '../../objects/forecasts.tsx';
import { Loaded } from '../../server/loaded.tsx';
import type { ReportOf } from '../../server/request.ts';
import { useLive } from '../../server/use-live.ts';
import { Card } from '../../ui/card.tsx';
import { Warnings } from '../../ui/notice.tsx';
import { Empty } from '../../ui/placeholder.tsx';

export function SyncChanges({ preview: { set, changes, warnings } }: { preview: ReportOf<'previewSync'> }) {
  return (
    <>
      <Warnings warnings={warnings} />
      {changes.length > 0 ? (
        <ChangeTable changes={changes} />
      ) : (
        <Empty icon={CircleCheck} title={`Nothing in ${set} is out of sync`}>
          A sync would do nothing.
        </Empty>
      )}
    </>
  );
}

export function DryRun({ spec }: { spec: SyncRequestSpec }) {
  const query = useLive('previewSync', spec);
  return (
    <Card title="Dry run" aside={query.data && !query.error && <Tally changes={query.data.changes} />} flush>
      <Loaded query={query} what="the dry run">
        {(preview) => <SyncChanges preview={preview} />}
      </Loaded>
    </Card>
  );
}
