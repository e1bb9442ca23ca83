import type { ObjectRef } from '@kascade/api';
import type { ObjectDiff } from '@kascade/operations';
import { Equal } from 'lucide-react';
import { FieldDiffs } from '../../objects/field-diffs.tsx';
import { Loaded } from '../../server/loaded.tsx';
import { SLOW_MS, useLive } from '../../server/use-live.ts';
import { Card } from '../../ui/card.tsx';
import { Empty } from '../../ui/placeholder.tsx';
import { capitalized } from '../../ui/words.ts';

function captionOf({ state, comparedWith, problem }: ObjectDiff): string {
  if (problem) return 'Its mapping fails, so nothing is compared';
  if (state === 'changed') return '− the copy, + the source';
  if (state === 'extra') return 'No source wants this copy';
  return comparedWith ? "− the object in the copy's place, + the source" : 'There is no copy yet';
}

function Found({ diff: { problem, fields } }: { diff: ObjectDiff }) {
  return problem ? <p className="card-row">{capitalized(problem)}</p> : <FieldDiffs fields={fields} />;
}

export function DiffCard({ object, version, synced }: { object: ObjectRef; version: string; synced: boolean }) {
  const query = useLive('diff', { object, version }, SLOW_MS);
  const [found] = query.data?.objects ?? [];
  const title = synced ? 'The copy matches its source' : 'No difference to show';
  return (
    <Card title="Diff" aside={found && <span className="muted small">{captionOf(found)}</span>} flush>
      <Loaded query={query} what="the diff">
        {() => (found ? <Found diff={found} /> : <Empty icon={Equal} title={title} />)}
      </Loaded>
    </Card>
  );
}
