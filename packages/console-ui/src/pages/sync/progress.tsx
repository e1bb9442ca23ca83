import type { SyncRequestStatus } from '@kascade/api';
import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { Loaded } from '../../server/loaded.tsx';
import type { ReportOf } from '../../server/request.ts';
import { liveQuery } from '../../server/use-live.ts';
import { Badge } from '../../ui/badge.tsx';
import { Card } from '../../ui/card.tsx';
import { Meter, Swatch } from '../../ui/meter.tsx';
import { Loading } from '../../ui/placeholder.tsx';
import type { Tone } from '../../ui/tone.ts';
import { number } from '../../ui/words.ts';

type Status = NonNullable<ReportOf<'syncProgress'>['status']>;

const REFRESH_MS = 1000;

const phaseTones: Record<SyncRequestStatus['phase'], Tone> = {
  Running: 'info',
  Held: 'warning',
  Succeeded: 'good',
  Failed: 'danger',
};

const results = [
  { name: 'done', tone: 'good' },
  { name: 'held', tone: 'warning' },
  { name: 'failed', tone: 'danger' },
  { name: 'skipped', tone: 'neutral' },
] as const;

function Counts({ status }: { status: Status }) {
  const parts = results.map((result) => ({ ...result, count: status[result.name] })).filter(({ count }) => count > 0);
  return (
    <>
      <Meter label={status.message} parts={parts} total={status.total} />
      <p className="cluster" role="status">
        {parts.map(({ name, tone, count }) => (
          <span key={name}>
            <Swatch tone={tone} />
            <strong>{number(count)}</strong> {name}
          </span>
        ))}
        <span className="muted">{parts.length > 0 ? `of ${number(status.total)}` : status.message}</span>
        {status.held > 0 && <Link to="/inbox">Answer in the inbox</Link>}
      </p>
      {status.results.map(({ object, result, message }) => (
        <p key={object} className="small">
          {object}{' '}
          <span className="muted">
            {result}: {message}
          </span>
        </p>
      ))}
    </>
  );
}

export function Progress({ request }: { request: string }) {
  const query = useQuery({
    ...liveQuery('syncProgress', { request }),
    refetchInterval: ({ state }) => !['Succeeded', 'Failed'].includes(state.data?.status?.phase ?? '') && REFRESH_MS,
  });
  const phase = query.data?.status?.phase;
  return (
    <Card title={`SyncRequest ${request}`} aside={phase && <Badge tone={phaseTones[phase]}>{phase}</Badge>}>
      <Loaded query={query} what="its progress">
        {({ status }) =>
          status ? <Counts status={status} /> : <Loading>Waiting for a watcher to take it up…</Loading>
        }
      </Loaded>
    </Card>
  );
}
