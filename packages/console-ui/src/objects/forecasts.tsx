import type { Effect } from '@kascade/operations';
import type { ReportOf } from '../server/request.ts';
import { Badge } from '../ui/badge.tsx';
import { column, DataTable } from '../ui/data-table.tsx';
import type { Tone } from '../ui/tone.ts';
import { capitalized, number } from '../ui/words.ts';
import { PlacedObjectLink, placeOf } from './object-link.tsx';

export type Change = ReportOf<'previewSync'>['changes'][number];

const tones: Partial<Record<Effect, Tone>> = {
  delete: 'danger',
  recreate: 'danger',
  withdraw: 'danger',
  conflict: 'danger',
  replace: 'warning',
  hold: 'warning',
  schedule: 'warning',
  adopt: 'info',
  update: 'info',
  create: 'good',
  'send-back': 'good',
};

const toneOf = (effect: Effect): Tone => tones[effect] ?? 'neutral';

const columns = [
  column<Change>(
    'Object',
    (change) => <PlacedObjectLink about={change} />,
    (change) => `${placeOf(change)} ${change.object.name}`,
  ),
  column<Change>(
    'Effect',
    ({ effect, deletes }) => <Badge tone={deletes ? 'danger' : toneOf(effect)}>{capitalized(effect)}</Badge>,
    ({ effect }) => effect,
  ),
  column<Change>('Why', ({ reason, propagation }) => (
    <span className="muted">
      {capitalized(reason)}
      {propagation && `. Propagation: ${propagation}`}
    </span>
  )),
];

export function ChangeTable({ changes }: { changes: Change[] }) {
  return <DataTable label="Changes" columns={columns} rows={changes} />;
}

/** How many changes have each effect. */
export function Tally({ changes }: { changes: Change[] }) {
  const counts = new Map<Effect, number>();
  for (const { effect } of changes) counts.set(effect, (counts.get(effect) ?? 0) + 1);
  return (
    <div className="cluster" role="status">
      {[...counts].map(([effect, count]) => (
        <Badge key={effect} tone={toneOf(effect)}>
          {number(count)} {effect}
        </Badge>
      ))}
    </div>
  );
}
