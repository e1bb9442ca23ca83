import type { ObjectRef } from '@kascade/api';
import type { FieldDiff, ObjectDiff } from '@kascade/operations';
import { Equal } from 'lucide-react';
import { Loaded } from '../../server/loaded.tsx';
import { SLOW_MS, useLive } from '../../server/use-live.ts';
import { Card } from '../../ui/card.tsx';
import { Empty } from '../../ui/placeholder.tsx';
import { useFirst } from '../../ui/show-more.tsx';
import './diff.css';

function captionOf({ state, comparedWith, problem }: ObjectDiff): string {
  if (problem) return 'Its mapping fails, so nothing is compared';
  if (state === 'changed') return '− the copy, + the source';
  if (state === 'extra') return 'No source wants this copy';
  return comparedWith ? "− the object in the copy's place, + the source" : 'There is no copy yet';
}

function Field({ field: { pointer, copy, source, masked } }: { field: FieldDiff }) {
  const shown = (value: string) => (masked ? <i>hidden</i> : value);
  return (
    <li className="card-row diff-field">
      <code>{pointer}</code>
      {copy !== undefined && <del data-tone="danger">{shown(copy)}</del>}
      {source !== undefined && <ins data-tone="good">{shown(source)}</ins>}
    </li>
  );
}

function Fields({ fields }: Pick<ObjectDiff, 'fields'>) {
  const { shown, more } = useFirst(fields, 4);
  return (
    <>
      <ul>
        {shown.map((field) => (
          <Field key={field.pointer} field={field} />
        ))}
      </ul>
      {more}
    </>
  );
}

export function DiffCard({ object, version, synced }: { object: ObjectRef; version: string; synced: boolean }) {
  const query = useLive('diff', { object, version }, SLOW_MS);
  const [found] = query.data?.objects ?? [];
  const title = synced ? 'The copy matches its source' : 'No difference to show';
  return (
    <Card title="Diff" aside={found && <span className="muted small">{captionOf(found)}</span>} flush>
      <Loaded query={query} what="the diff">
        {() => (found ? <Fields fields={found.fields} /> : <Empty icon={Equal} title={title} />)}
      </Loaded>
    </Card>
  );
}
